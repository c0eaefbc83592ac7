#!/usr/bin/env bash
# Runs the peer benchmark with each library at its best, or all held to PEERS_ISA: avx2, or avx512 for no AMX.
set -euo pipefail
cd "$(dirname "$0")/.."

# These would hold OpenBLAS to an older processor's kernels.
unset OPENBLAS_CORETYPE OPENBLAS_L2_SIZE
export MKL_THREADING_LAYER=GNU
case ${PEERS_ISA:-} in
  "") ;;
  avx2) export KUKRI_ISA=avx2 ONEDNN_MAX_CPU_ISA=AVX2 MKL_ENABLE_INSTRUCTIONS=AVX2 OPENBLAS_CORETYPE=Haswell ;;
  avx512) export ONEDNN_MAX_CPU_ISA=AVX512_CORE_FP16 MKL_ENABLE_INSTRUCTIONS=AVX512_E3 OPENBLAS_CORETYPE=Cooperlake ;;
  *) echo "PEERS_ISA is '$PEERS_ISA'; it must be avx2 or avx512" >&2 && exit 2 ;;
esac

shapes=(--shapes bench/shapes.csv)
[[ " $* " != *" --shapes"* ]] || shapes=()
exec build/bin/kukri_peers --prefix .env/peers "${shapes[@]}" "$@"
