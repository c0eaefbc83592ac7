"""Batched, grouped and chained products against NumPy. Small whole numbers make every sum exact."""

import ml_dtypes
import numpy as np
import pytest
import torch

import kukri

targets = pytest.mark.parametrize("target", ["cpu", "sim"])
every_type = pytest.mark.parametrize("dtype", ["float32", "float16", ml_dtypes.bfloat16, "int8"])
sixteen_bits = pytest.mark.parametrize("dtype", ["float16", ml_dtypes.bfloat16])


def whole(*shape, dtype="float32"):
    return np.random.default_rng(sum(shape)).integers(-3, 4, shape).astype(dtype)


def wide(x):
    return x.astype(np.float64)


def assert_rounded(result, exact):
    np.testing.assert_array_equal(wide(result), wide(exact.astype(result.dtype)), strict=True)


@targets
@every_type
def test_bmm(dtype, target):
    a, b = whole(5, 33, 70, dtype=dtype), whole(5, 70, 41, dtype=dtype)
    assert_rounded(kukri.bmm(a, b, target=target), wide(a) @ wide(b))


@targets
@every_type
@pytest.mark.parametrize("sizes", [[100, 0, 1, 33, 0], [0, 0, 0, 0, 134], [5, 5, 5, 5, 5], [0] * 5])
def test_groups_of_rows(sizes, dtype, target):
    a, w = whole(134, 50, dtype=dtype), whole(5, 70, 50, dtype=dtype)
    bias = whole(5, 70, dtype="int32" if dtype == "int8" else "float32")
    expected = np.zeros((134, 70))
    for group, end in enumerate(np.cumsum(sizes)):
        expected[end - sizes[group] : end] = wide(a)[end - sizes[group] : end] @ wide(w[group]).T + bias[group]
    assert_rounded(kukri.grouped_matmul(a, w.mT, np.array(sizes), bias, target=target), expected)
    assert_rounded(kukri.grouped_matmul(a.T.copy().T, w.mT.copy(), np.array(sizes), bias, target=target), expected)
    ends = np.cumsum(sizes).astype(np.int32).repeat(2)[::2]
    assert_rounded(kukri.grouped_matmul(a, w, ends, bias, transpose_b=True, cumulative=True, target=target), expected)


@targets
@every_type
def test_groups_of_k(dtype, target):
    x, grad = whole(32, 20, dtype=dtype), whole(32, 45, dtype=dtype)
    ends = [8, 16, 16, 32]
    expected = np.stack([wide(x[i:j]).T @ wide(grad[i:j]) for i, j in zip([0, *ends], ends, strict=False)])
    for a, b in ((x.T, grad), (x.T.copy(), grad.T.copy().T)):
        assert_rounded(kukri.grouped_matmul(a, b, np.array(ends), cumulative=True, target=target), expected)


@targets
def test_groups_of_nothing(target):
    none = torch.zeros(0, dtype=torch.int64)
    assert torch.equal(
        kukri.grouped_matmul(torch.ones(3, 4), torch.ones(0, 4, 5), none, target=target), torch.zeros(3, 5)
    )
    assert kukri.grouped_matmul(torch.ones(3, 4), torch.ones(4, 5), none, target=target).shape == (0, 3, 5)
    assert kukri.grouped_matmul(torch.ones(0, 4), torch.ones(1, 4, 5), torch.tensor([0]), target=target).shape == (0, 5)


@targets
@sixteen_bits
def test_products_chained_in_nz(dtype, target):
    x, first, second = whole(37, 20, dtype=dtype), whole(20, 50, dtype=dtype), whole(50, 21, dtype=dtype)
    hidden = kukri.matmul_nz(x, kukri.nd_to_nz(first), to_nz=True, target=target)
    assert_rounded(hidden, wide(kukri.nd_to_nz((wide(x) @ wide(first)).astype(dtype))))
    expected = wide(x) @ wide(first) @ wide(second)
    assert_rounded(kukri.matmul_nz(hidden, kukri.nd_to_nz(second), rows=37, cols=21, target=target), expected)
    packed = kukri.matmul_nz(hidden, kukri.nd_to_nz(second), to_nz=True, target=target)
    assert_rounded(kukri.nz_to_nd(packed, 37, 21), expected)


@targets
@sixteen_bits
@pytest.mark.parametrize(("rows", "depth", "hidden"), [(150, 20, 300), (1, 5, 2000), (3, 0, 4), (3, 4, 0), (0, 4, 4)])
def test_linear_chain(rows, depth, hidden, dtype, target):
    x, w1, w2 = whole(2, rows, depth, dtype=dtype), whole(hidden, depth, dtype=dtype), whole(33, hidden, dtype=dtype)
    b1, b2 = whole(hidden, dtype=dtype), whole(33)
    expected = np.maximum(wide(x) @ wide(w1).T + wide(b1), 0) @ wide(w2).T + b2
    assert_rounded(kukri.linear_chain(x, w1, w2, b1, b2, activation="relu", target=target), expected)
    assert_rounded(kukri.linear_chain(x, w1, w2, target=target), wide(x) @ wide(w1).T @ wide(w2).T)


def test_a_group_list_from_a_file(cli, tmp_path):
    a, b = whole(9, 4), whole(2, 4, 3)
    for name, array in {"a": a, "b": b, "sizes": np.array([2, 7])}.items():
        np.save(tmp_path / name, array)
    assert cli("op", "grouped_matmul", "a.npy", "b.npy", "sizes.npy", "-o", "c.npy", "--target", "sim").returncode == 0
    assert_rounded(np.load(tmp_path / "c.npy"), np.concatenate([a[:2] @ b[0], a[2:] @ b[1]]))


A, STACK, HALF = whole(6, 4), whole(2, 4, 3), whole(16, 16, dtype="float16")
NZ = HALF[None, None]


@targets
@pytest.mark.parametrize(
    ("name", "args", "kwargs", "message"),
    [
        ("grouped_matmul", (A, STACK, np.array([7, -1])), {}, r"group_sizes\[0\] is 7 .* exceed M = 6"),
        ("grouped_matmul", (A, STACK, np.array([3, -1])), {}, r"group_sizes\[1\] is -1; a size cannot be negative"),
        ("grouped_matmul", (A, STACK, np.array([3, 2**63 - 1])), {}, "exceed M = 6"),
        ("grouped_matmul", (A, STACK, np.array([3, 2])), {"cumulative": True}, "cannot end before it starts"),
        ("grouped_matmul", (A, STACK[0], np.array([3, 2])), {}, "exceed K = 4"),
        ("grouped_matmul", (A, STACK, np.array([1, 2, 3])), {}, r"group_sizes has shape \(3,\); it must be \(2,\)"),
        ("grouped_matmul", (A, STACK.mT, np.array([3, 3])), {}, r"b has \(2, 3, 4\)"),
        ("grouped_matmul", (A, STACK, np.array([3, 3]), A[0, :3]), {}, r"bias has shape \(3,\); it must be \(2, 3\)"),
        ("bmm", (A, STACK), {}, "a has shape .* three dimensions"),
        ("matmul", (whole(*[2, 1] * 3, 1, 1), whole(*[1, 2] * 3, 1, 1)), {}, "more than 4 dimensions"),
        ("matmul_nz", (HALF, HALF), {}, "as from nd_to_nz"),
        ("matmul_nz", (HALF[:, :0], NZ), {}, "a has 0 columns and b has 16 rows"),
        ("matmul_nz", (NZ, NZ), {"rows": 17}, "rows is 17"),
        ("linear_chain", (HALF, HALF, HALF), {"activation": "gelu"}, "only pass through relu"),
        ("linear_chain", (HALF, HALF[:3], HALF), {}, "w2 must have 3 columns"),
    ],
)
def test_mistakes_are_named(name, args, kwargs, message, target):
    with pytest.raises(ValueError, match=message):
        getattr(kukri, name)(*args, **kwargs, target=target)


def test_a_first_product_too_wide_for_the_chip():
    w = whole(20000, 16, dtype="float16")
    with pytest.raises(ValueError, match="20000 columns, too many"):
        kukri.linear_chain(HALF, w, w.T, target="sim")
