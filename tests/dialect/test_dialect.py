"""The dialect check passes our device code, and fails each thing that device code may not use."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
ROOT = HERE.parent.parent
FORBIDDEN = HERE / "forbidden.asc"
CASES = re.findall(r"#(?:el)?if defined\((\w+)\) // (.+)", FORBIDDEN.read_text())


def check(*args):
    return subprocess.run([sys.executable, ROOT / "tools/dialect/check.py", *args], capture_output=True, text=True)


PATTERNS = ["ops/src/*/kernels.cpp", "examples/*.cpp", "cli/templates/*/op_kernel/*.asc", "tests/dialect/library.cpp"]
SOURCES = [path for pattern in PATTERNS for path in ROOT.glob(pattern)]


@pytest.mark.parametrize("source", sorted(str(path.relative_to(ROOT)) for path in SOURCES))
def test_our_device_code_passes(source):
    result = check(ROOT / source)
    assert result.returncode == 0, result.stderr


def test_legal_neighbours_pass():
    result = check(FORBIDDEN)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(("case", "expected"), CASES)
def test_forbidden_construct_fails(case, expected):
    passes = ["host"] if case.endswith("_ON_HOST") else ["cube", "vector"]
    result = check(FORBIDDEN, f"-D{case}", *(f"--pass={name}" for name in passes))
    assert result.returncode == 1
    assert any(expected in line for line in result.stderr.splitlines() if "error:" in line), result.stderr
    assert all(f"[{name} pass]" in result.stderr for name in passes)
