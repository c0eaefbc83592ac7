"""kukri.fuse, against NumPy in float64."""

import subprocess
import sys

import numpy as np
import pytest
import torch

import kukri

targets = pytest.mark.parametrize("target", ["cpu", "sim"])
ELEMENTWISE = "where((x > 0) & ~(y >= limit), sigmoid(x) / (1 + y ** 2), -abs(x) ** 1.5) - clamp(z, -0.5, limit * 2)"


def uniform(*shapes, dtype=np.float32):
    random = np.random.default_rng(len(shapes))
    return [random.uniform(-1, 1, shape).astype(dtype) for shape in shapes]


def assert_close(result, exact, terms=8):
    np.testing.assert_allclose(result, exact, rtol=np.finfo(result.dtype).eps, atol=terms * 2.0**-22)


@targets
@pytest.mark.parametrize("dtype", [np.float32, np.float16])
@pytest.mark.parametrize("shapes", [[(5000,)] * 3, [(3, 1, 70), (9, 1), ()], [(0, 4), (4,), (1, 1)]])
def test_elementwise(shapes, dtype, target):
    x, y, z = uniform(*shapes, dtype=dtype)
    result = kukri.fuse(ELEMENTWISE, limit=0.25)(x[..., ::-1], y, z, limit=0.375, target=target)
    x, y, z = (array.astype(np.float64) for array in (x[..., ::-1], y, z))
    chosen = np.where((x > 0) & (y < 0.375), 1 / (1 + np.exp(-x)) / (1 + y**2), -(np.abs(x) ** 1.5))
    assert_close(result, chosen - np.clip(z, -0.5, 0.75))


@pytest.fixture
def gated():
    return kukri.fuse("gate * tanh(x @ w.T + bias) + alpha", name="gated", alpha=2)


@targets
@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize(("rows", "gates"), [((2, 70), (2, 70, 1)), ((130,), (130, 300)), ((), ()), ((0,), (300,))])
def test_epilogue(gated, rows, gates, order, target):
    gate, x, w, bias = uniform(gates, (*rows, 45), (300, 45), (300,))
    result = gated(gate, x, np.asarray(w, order=order), bias, target=target)
    assert_close(result, gate * np.tanh(x.astype(np.float64) @ w.T + bias) + 2, terms=45)


def test_it_is_an_operator_like_any_other(gated):
    import kukri.torch

    tensors = [torch.from_numpy(array) for array in uniform((6,), (2, 3, 4), (6, 4), (6,))]
    assert torch.equal(
        torch.ops.kukri.gated(x=tensors[1], w=tensors[2], gate=tensors[0], bias=tensors[3]), gated(*tensors)
    )
    with pytest.raises(ValueError, match=r"gate has shape \(3, 6\); before its last dimension"):
        gated(torch.ones(3, 6), *tensors[1:])
    with pytest.raises(ValueError, match="'gated' is a duplicate"):
        kukri.fuse("x + 1", name="gated")


def test_a_later_process_needs_no_compiler(gated, monkeypatch):
    monkeypatch.setenv("KUKRI_CLANG", "missing")
    again = "import kukri; kukri.fuse('gate * tanh(x @ w.T + bias) + alpha', name='gated', alpha=2)"
    subprocess.run([sys.executable, "-c", again], check=True)
    with pytest.raises(kukri.BuildError, match="KUKRI_CLANG names missing"):
        kukri.fuse("x + 2")


@pytest.mark.parametrize(
    ("expression", "reason"),
    [
        ("x +", "not valid"),
        ("x\0", "not valid"),
        ("", "not arithmetic"),
        ("1 + 2", "a number, where it needs an array"),
        ("x > 0", "a comparison, where it needs an array"),
        ("x * (x > 0)", "only where"),
        ("x * exp(2)", "numbers alone"),
        ("system(x)", "the functions are"),
        ("x + '*/ #include'", "not arithmetic"),
        ("x.shape", "not arithmetic"),
        ("relu(x, x)", "takes 1 argument"),
        ("X + 1", "snake_case"),
        ("x * 1e39", "beyond float32"),
        ("a @ b + c @ d", "second product"),
        ("(a + 1) @ b", "of two names"),
        ("a @ b + a", "in its product and elsewhere"),
        ("+".join("abcdefghi"), "over 8 arrays"),
        ("x" + "+x" * 200, "over 300 parts"),
    ],
)
def test_a_bad_expression(expression, reason):
    with pytest.raises(ValueError, match=reason):
        kukri.fuse(expression)
