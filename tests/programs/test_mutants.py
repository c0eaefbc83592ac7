"""Drops each set/wait pair and each barrier of a correct program in turn. The checker must notice."""

import os
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
PROGRAMS = [
    *(f"acceptance/{path.name}" for path in sorted((HERE / "acceptance").glob("*.asc"))),
    "language/library_gemm.asc",
    "language/library_gemm.asc -DSMALL_TILES",
]

EXIT = "nothing follows it, and a kernel ends only when its pipes have"
AROUND = "it keeps the GEMM apart from a user's own code, and this kernel has none"
# The mutants that are still correct programs, and why.
REDUNDANT = {
    "capped_gate_pingpong.asc": {"barrier at capped_gate_pingpong.asc:83": EXIT},
    "linear_relu_mix.asc": {
        "barrier at linear_relu_mix.asc:51": "the round trip through the vector cores orders the two stores",
        "barrier at linear_relu_mix.asc:105": EXIT,
    },
    "matmul_fp16.asc": {
        "barrier at matmul_fp16.asc:85": "M_MTE1 and then MTE1_M lie between any two multiplies",
        "barrier at matmul_fp16.asc:94": EXIT,
    },
    "row_softmax.asc": {
        "flag V_MTE2 0": "the input queue's block is used once",
        "flag MTE3_V 0": "the output queue's block is used once",
    },
    "squared_difference.asc": {
        "flag MTE2_V 0": "y is copied after x on the same pipe, and its flag is awaited before x is read",
        "flag V_MTE2 0": "x is freed after y and allocated before it, so x's flag covers y",
        "flag V_MTE2 2": "the same, for the second buffer",
    },
    "library_gemm.asc": {
        "barrier at ring.hpp:107": AROUND,
        "barrier at ring.hpp:108": AROUND,
        "flag MTE1_M 5": "the operands are loaded after the bias on the same pipe, and their flag covers it",
    },
}


def describe(program, mutant):
    """A barrier is listed by its address, which changes from build to build."""
    if not mutant.startswith("barrier"):
        return mutant
    address = hex(int(mutant.split()[1]))
    place = subprocess.run(["addr2line", "-se", program, address], capture_output=True, text=True, check=True).stdout
    return f"barrier at {place.split()[0]}"


@pytest.fixture(scope="module")
def dropper(tmp_path_factory):
    path = tmp_path_factory.mktemp("mutation") / "dropper.o"
    kukri = HERE.parent.parent / "build/bin/kukri"
    subprocess.run(
        [kukri, "cc", "-c", "-fno-omit-frame-pointer", HERE / "mutation/dropper.cpp", "-o", path], check=True
    )
    return path


@pytest.mark.parametrize("program", PROGRAMS)
def test_every_mutant_is_reported_or_redundant(cli, tmp_path, dropper, program):
    source, *flags = program.split()
    built = cli("cc", HERE / source, *flags, dropper, "-O0", "-no-pie", "-rdynamic", "-o", "program")
    assert built.returncode == 0, built.stderr

    original = cli("check", "program", "--auto-sync", "off", "--threads", "1")
    assert (original.returncode, original.stderr) == (0, "")
    assert original.stdout.endswith("ok\n")
    mutants = {line.removeprefix("mutant ") for line in original.stdout.splitlines()[:-1]}
    assert mutants

    survivors = set()
    for mutant in mutants:
        result = cli("check", "program", "--auto-sync", "off", env={**os.environ, "DROP": mutant})
        if ": error: race: " not in result.stderr:
            survivors.add(describe(tmp_path / "program", mutant))
    assert survivors == set(REDUNDANT[Path(source).name])
