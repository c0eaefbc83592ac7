#!/usr/bin/env bash
# Runs the peer benchmark at one thread and at all, plain and pre-packed. Arguments go to each run.
set -euo pipefail
cd "$(dirname "$0")/.."

# These would hold OpenBLAS to an older processor's kernels.
unset OPENBLAS_CORETYPE OPENBLAS_L2_SIZE
export MKL_THREADING_LAYER=GNU

run() {
  local shapes=(--shapes bench/shapes.csv)
  [[ " $* " != *" --shapes"* ]] || shapes=()
  local packings=("" --prepacked)
  [[ " $* " != *" --groups"* ]] || packings=("")
  for threads in $(printf '%s\n' 1 "$(nproc)" | uniq); do
    for packing in "${packings[@]}"; do
      OMP_NUM_THREADS=$threads build/peers/bin/kukri_peers --prefix .env/peers "${shapes[@]}" $packing "$@"
      echo
    done
  done
}

echo "# $(grep -m1 'model name' /proc/cpuinfo | cut -d: -f2- | xargs), $(nproc) cores"
if grep -qw amx_tile /proc/cpuinfo; then
  echo "## Peers with AMX, which Kukri does not use"
  run "$@"
  echo "## Peers without AMX: like with like"
  export ONEDNN_MAX_CPU_ISA=AVX512_CORE_FP16 MKL_ENABLE_INSTRUCTIONS=AVX512_E3 OPENBLAS_CORETYPE=Cooperlake
fi
run "$@"
