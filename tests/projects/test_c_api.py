"""The C ABI through ctypes, by the manual's own code."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent.parent

AWKWARD_TENSORS = """
def misaligned(shape):
    return np.ndarray(shape, np.float32, bytearray(4 * int(np.prod(shape)) + 1), offset=1)

def run(x, y, target=b"cpu", attribute=b"alpha=3", op=b"my_elementwise"):
    call = Call(op, target, None, pointer(describe(x)), 1, (c_char_p * 1)(attribute), 1)
    failed = library.kukri_run(byref(call), byref(describe(y)), c_int64(1))
    return library.kukri_last_error().decode() if failed else ""

values = np.arange(24 * 50, dtype=np.float32).reshape(24, 50)
for target in [b"cpu", b"sim"]:
    odd = misaligned(values.shape)
    odd[:] = values
    for x in [odd, odd[::-2, 3::5], values.T, np.broadcast_to(values[0], (7, 50)), values[:0]]:
        for y in [np.zeros(x.shape, np.float32), misaligned(x.shape), np.zeros(x.shape[::-1], np.float32).T]:
            assert run(x, y, target) == "" and (y == 3 * x).all()
    shared = values.ravel().copy()
    assert run(shared[:-5], shared[5:], target) == "" and (shared[5:] == 3 * values.ravel()[:-5]).all()

result = Tensor()
call = Call(b"transpose", None, None, pointer(describe(values)), 1, None, 0)
assert library.kukri_infer(byref(call), byref(result), byref(c_int64(1))) == 0
assert (result.dtype, result.shape[: result.rank]) == (b"float32", [50, 24])

assert "must be float32 of shape (24, 50)" in run(values, values.T)
assert "beta" in run(values, values, attribute=b"beta=1")
assert "'missing'" in run(values, values, op=b"missing")
assert library.kukri_run(None, None, c_int64(0)) == 1 and library.kukri_load(None) == 1
print("ok")
"""


@pytest.mark.parametrize(("more", "last_line"), [("", "[0. 6.]"), (AWKWARD_TENSORS, "ok")], ids=["manual", "awkward"])
def test_ctypes(ok, generated, more, last_line):
    project = generated("elementwise")
    ok("build", project)
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/projects.md").read_text(), re.DOTALL)[1]
    program = example.replace("my_scale", project.name) + more
    result = subprocess.run([sys.executable, "-c", program], cwd=project.parent, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert result.stdout.splitlines()[-1] == last_line
