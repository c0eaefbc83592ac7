#!/usr/bin/env bash
# clang-format, clang-tidy, ruff and mypy over the whole tree. Any warning fails.
set -euo pipefail
cd "$(dirname "$0")/.."
bin=$PWD/.env/test/bin
exec 2> >(grep -v 'warnings\? generated' >&2)

git ls-files --cached --others --exclude-standard '*.cpp' '*.hpp' '*.h' ':!third_party' | xargs clang-format --dry-run --Werror
"$bin/ruff" check .
"$bin/ruff" format --check .
"$bin/mypy"

# Configured only, for the compile commands of every source. The Arm kernels have those of the cross build.
cmake -S . -B build/lint -G Ninja -DCMAKE_CXX_COMPILER=clang++ -DKUKRI_BUILD_TESTS=ON -DKUKRI_BUILD_EXAMPLES=ON \
  -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON \
  -DKUKRI_BUILD_PYTHON=ON -DPython_EXECUTABLE="$bin/python" -DKUKRI_PEERS="$PWD/.env/peers" >/dev/null
"$bin/python" tools/tidy.py build/lint
# Only users' projects include these.
clang-tidy --quiet ops/include/kukri/ops/probe.hpp compat/include/kukri/catlass/device.hpp -- -x c++ -std=c++17 -w \
  -DKUKRI_ARCH=2201 -DCATLASS_ARCH=2201 -I{.,compat,ops,sim,simd}/include
clang-tidy --quiet ops/include/kukri/ops/cpu_entry.hpp -- -x c++ -std=c++17 -w -I{.,ops,sim,simd}/include
if [[ $(uname -m) == x86_64 ]]; then
  clang-tidy --quiet simd/src/isa/neon*.cpp -- --target=aarch64-linux-gnu -march=armv8.2-a+dotprod -std=c++17 \
    -Isimd/include -Isimd/src
fi
