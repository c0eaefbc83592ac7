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


ARCHS = ["2201", "3510", "1001"]
LIBRARY = HERE / "library.cpp"
# The catalogue's other kernels only name parts of the library.
PATTERNS = ["ops/src/rowwise/kernels.cpp", "examples/custom_*.cpp", "cli/templates/*/op_kernel/*.asc"]
SOURCES = [path for pattern in PATTERNS for path in ROOT.glob(pattern)]


# The library asks at run time which core it is on, so its code is the same in both device passes.
@pytest.mark.parametrize("arch", ARCHS)
def test_the_library_passes(arch):
    result = check(LIBRARY, f"--arch={arch}", "--pass=host", "--pass=cube")
    assert result.returncode == 0, result.stderr


def test_that_covers_every_header():
    seen = set()
    for arch in ARCHS:
        flags = [f"-DKUKRI_ARCH={arch}", *(f"-I{ROOT / part}/include" for part in ("", "sim", "simd"))]
        listed = subprocess.check_output(["clang++", "-std=c++17", "-MM", *flags, LIBRARY], text=True)
        seen |= {Path(word) for word in listed.split()}
    assert set((ROOT / "include").rglob("*.hpp")) - seen == set()


@pytest.mark.slow
@pytest.mark.parametrize("source", sorted(str(path.relative_to(ROOT)) for path in SOURCES))
def test_code_that_uses_it_passes(source):
    result = check(ROOT / source, "--pass=vector")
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
