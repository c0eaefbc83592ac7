#!/usr/bin/env bash
# Installs what a step needs and the machine lacks. Usage: setup.sh build|test|peers|mindspore
set -euo pipefail
cd "$(dirname "$0")/.."

fail() {
  echo "setup: $*" >&2
  exit 2
}

system_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "setup: this is not Debian or Ubuntu; make sure that you have the equivalents of: $*" >&2
    return
  fi
  local missing=() sudo=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "as root, run: apt-get install ${missing[*]}"
    sudo=(sudo)
  fi
  echo "setup: installing ${missing[*]}"
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

conda_client() {
  command -v micromamba || command -v mamba || command -v conda
}

# An environment is made again when its recipe changes, or when making it was cut short.
environment() {
  local directory=$PWD/.env/$1 recipe="${*:2}"
  [[ $(cat "$directory/.recipe" 2>/dev/null) == "$recipe" ]] && return
  echo "setup: creating .env/$1"
  rm -rf "$directory"
  "$2" "$directory" "${@:3}"
  echo "$recipe" >"$directory/.recipe"
}

from_conda_forge() {
  "$(conda_client)" create --quiet --yes --override-channels --channel conda-forge --prefix "$@" >/dev/null
}

from_pypi() {
  python3 -m venv "$1"
  "$1/bin/pip" install --quiet "${@:2}"
}

system_packages g++ clang binutils cmake ninja-build libgtest-dev libgmock-dev
case ${1:-build} in
  build) ;;
  test)
    system_packages clang-format clang-tidy clang-tools libomp-dev gdb git chromium ccache
    if [[ $(uname -m) == x86_64 ]]; then system_packages g++-aarch64-linux-gnu qemu-user; fi
    tools=(numpy ml_dtypes pytest pytest-xdist mypy ruff nanobind scikit-build-core transformers timm)
    if conda_client >/dev/null; then
      environment test from_conda_forge python=3.12 pip pytorch-cpu "${tools[@]}"
    else
      echo "setup: found no micromamba, mamba or conda, so torch comes from PyPI with gigabytes of CUDA libraries" >&2
      system_packages python3-venv python3-dev
      environment test from_pypi torch "${tools[@]}"
    fi
    ;;
  peers)
    conda_client >/dev/null || fail "the peers come from conda-forge; install micromamba, mamba or conda"
    # The OpenMP builds, so that all contenders share one thread pool.
    environment peers from_conda_forge 'onednn=*=omp*' 'libopenblas=*=openmp*' 'mkl>=2025'
    ;;
  mindspore)
    system_packages python3-venv python3-dev
    environment mindspore from_pypi mindspore pytest 'nanobind<3' scikit-build-core
    ;;
  *) fail "unknown step '$1'; the steps are build, test, peers and mindspore" ;;
esac
