"""The fused, elementwise, row-wise and layout operators, through each front end and on each target, against PyTorch."""

import inspect
from dataclasses import dataclass

import ml_dtypes
import numpy as np
import pytest
import torch
import torch.nn.functional as F

import kukri
from kukri import _core

ROUNDING = {"float32": 2**-24, "float16": 2**-11, "bfloat16": 2**-8}
ACTIVATIONS = {
    None: lambda x: x,
    "relu": F.relu,
    "leaky_relu": F.leaky_relu,
    "gelu": F.gelu,
    "gelu_tanh": lambda x: F.gelu(x, approximate="tanh"),
    "silu": F.silu,
    "sigmoid": torch.sigmoid,
    "tanh": torch.tanh,
}
SUMS = {"linear", "addmm", "linear_swiglu", "masked_matmul", "sum"}
CATALOGUE = [op.name for op in _core.operators()]
targets = pytest.mark.parametrize("target", ["cpu", "sim"])


@dataclass
class Random:
    """An input of the type under test, or with `classes` labels; one class stands for a mask."""

    shape: tuple
    least: float = -2
    classes: int = 0

    def make(self, random, dtype):
        if self.classes == 1:
            return random.random(self.shape) < 0.4
        if self.classes:
            return random.integers(0, self.classes, self.shape)
        return np.asarray(random.uniform(self.least, 2, self.shape)).astype(dtype)


def x(*shape, **options):
    return Random(shape, **options)


def call(*args, **kwargs):
    return args, kwargs


def linear(x, w, bias=None, activation=None, residual=0, row_scale=None, column_scale=1, return_preactivation=False):
    sums = x @ w.T * (1 if row_scale is None else row_scale[..., None]) * column_scale + (0 if bias is None else bias)
    y = ACTIVATIONS[activation](sums) + residual
    return (y, sums) if return_preactivation else y


def with_residual(norm):
    def reference(x, *args, residual=0, return_sum=False, **kwargs):
        y = norm(x + residual, *args, **kwargs)
        return (y, x + residual) if return_sum else y

    return reference


def to_nz(x, c0):
    padded = F.pad(x, (0, -x.shape[-1] % c0, 0, -x.shape[-2] % 16))
    return padded.unflatten(-1, (-1, c0)).unflatten(-3, (-1, 16)).movedim(-2, -4)


def to_nc1hwc0(x, c0):
    return F.pad(x, (0, 0, 0, 0, 0, -x.shape[1] % c0)).unflatten(1, (-1, c0)).movedim(2, -1)


def cases(c0):
    """For each operator: its reference, and calls that mean the same to both."""
    unary = [call(x(37, 301)), call(x()), call(x(0, 3))]
    positive = [call(x(5000, least=0.1))]
    binary = [call(x(2, 9), x(2, 9)), call(x(3, 1, 70), x(5, 1)), call(x(), x(4)), call(x(2, 0), x(1))]
    along = [call(x(33, 100), -1), call(x(3, 20, 17), 1), call(x(2, 40000), dim=1), call(x(0, 4), 1), call(x(), 0)]
    norms = [call(x(3, 7, 100), (100,)), call(x(4, 6, 10), [6, 10], x(6, 10), eps=0.1), call(x(0, 8), (8,))]
    norms.append(call(x(2, 9000), (9000,), x(9000), residual=x(2, 9000), return_sum=True))
    scales = {"residual": x(2, 33, 50), "row_scale": x(2, 33), "column_scale": x(50), "return_preactivation": True}
    return {
        "linear": (
            linear,
            [call(x(70, 40), x(300, 40), x(300), name) for name in ACTIVATIONS]
            + [call(x(40), x(9, 40)), call(x(3, 0), x(5, 0), x(5), "gelu"), call(x(0, 4), x(5, 4), None, "gelu")]
            + [call(x(2, 33, 20), x(50, 20), x(50), "silu", **scales)],
        ),
        "addmm": (
            torch.addmm,
            [call(x(*d), x(30, 20), x(20, 50), beta=0.5, alpha=2) for d in [(30, 50), (50,), (30, 1), ()]],
        ),
        "linear_swiglu": (
            lambda *args: F.silu(F.linear(*args).chunk(2, -1)[0]) * F.linear(*args).chunk(2, -1)[1],
            [call(x(3, 20, 10), x(600, 10), x(600)), call(x(1, 10), x(6, 10))],
        ),
        "masked_matmul": (
            lambda a, b, mask: a @ b * mask,
            [call(x(2, 70, 30), x(30, 301), x(2, 70, 301, classes=1)), call(x(3, 5), x(5, 0), x(3, 0, classes=1))],
        ),
        "add": (
            lambda a, b, alpha=1, activation=None: ACTIVATIONS[activation](a + alpha * b),
            [*binary, call(x(9, 50), x(50), alpha=-3, activation="gelu"), call(*[x(2, 1, 2, 2, 2, 2, 2, 2)] * 2)],
        ),
        "mul": (torch.mul, binary),
        "pow": (torch.pow, [call(x(7, 300, least=0.2), x(300))]),
        "rotary": (
            lambda x, cos, sin: x * cos + torch.cat([-x.chunk(2, -1)[1], x.chunk(2, -1)[0]], -1) * sin,
            [call(x(2, 3, 50, 68), x(2, 1, 50, 68), x(50, 68)), call(x(7, 2), x(), x(7, 1)), call(x(0, 4), x(4), x(4))],
        ),
        "scale": (torch.mul, [call(x(10001), 0.25)]),
        "cast": (lambda x, dtype: x, [call(x(1001), "float32")]),
        **{name: (ACTIVATIONS[name], unary) for name in ("relu", "silu", "sigmoid", "tanh")},
        "leaky_relu": (F.leaky_relu, [*unary, call(x(100), 0.25)]),
        "gelu": (F.gelu, [*unary, call(x(100), approximate="tanh")]),
        "clamp": (torch.clamp, [call(x(100), -0.5, 1), call(x(100), max=0.25)]),
        **{name: (getattr(torch, name), unary) for name in ("exp", "erf", "sin", "cos")},
        **{name: (getattr(torch, name), positive) for name in ("log", "sqrt", "rsqrt")},
        "softmax": (F.softmax, [*along, call(x(3, 0), 1), call(x(3, 5, 0), 1)]),
        "log_softmax": (F.log_softmax, along),
        "sum": (torch.sum, [*along, call(x(3, 0), 1), call(x(5, 6), 0, True)]),
        "max": (torch.amax, along),
        "layer_norm": (
            with_residual(F.layer_norm),
            [*norms, call(x(50, 768), (768,), x(768), x(768)), call(x(5, 9), (9,), None, x(9))],
        ),
        "rms_norm": (with_residual(lambda *args, eps=2**-23: F.rms_norm(*args, eps=eps)), norms),
        "cross_entropy": (
            F.cross_entropy,
            [call(x(300, 10), x(300, classes=10), reduction=how) for how in ("mean", "sum", "none")]
            + [call(x(40, 700), x(40, classes=5), x(700, least=0.5), ignore_index=3, label_smoothing=0.25)]
            + [call(x(2, 5, 3, 7), x(2, 3, 7, classes=5), reduction="none"), call(x(9), x(classes=9))]
            + [call(x(3, 50000), x(3, classes=50000)), call(x(0, 4), x(0, classes=4))],
        ),
        "mse_loss": (
            F.mse_loss,
            [call(x(7, 90), x(7, 90), reduction=how) for how in ("sum", "none")]
            + [call(x(n), x(n)) for n in (0, 70001)],
        ),
        "copy": (torch.clone, unary),
        "transpose": (lambda x: x.mT, [call(x(3, 37, 150)), call(x(0, 3))]),
        "nd_to_nz": (lambda x: to_nz(x, c0), [call(x(2, 37, 50))]),
        "nz_to_nd": (
            lambda x, rows, cols: x.movedim(-4, -2).flatten(-4, -3).flatten(-2)[..., :rows, :cols],
            [call(x(2, 3, 2, 16, c0), 30, 2 * c0 + 1)],
        ),
        "nchw_to_nc1hwc0": (lambda x: to_nc1hwc0(x, c0), [call(x(2, 19, 5, 7))]),
        "nc1hwc0_to_nchw": (
            lambda x, channels: x.movedim(-1, 2).flatten(1, 2)[:, :channels],
            [call(x(2, 2, 5, 7, c0), c0 + 3)],
        ),
    }


def to_torch(value, dtype=None):
    if not isinstance(value, np.ndarray):
        return value
    if value.dtype.name not in ROUNDING:
        return torch.from_numpy(value)
    return torch.from_numpy(value.astype(np.float64)).to(dtype or getattr(torch, value.dtype.name))


def as_tuple(results):
    return results if isinstance(results, tuple) else (results,)


def through_numpy(name, args, kwargs, target, **_):
    return [to_torch(result) for result in as_tuple(getattr(kukri, name)(*args, **kwargs, target=target))]


def through_torch(name, args, kwargs, target, **_):
    return as_tuple(
        getattr(kukri, name)(*map(to_torch, args), **{k: to_torch(v) for k, v in kwargs.items()}, target=target)
    )


def through_files(name, args, kwargs, target, cli, directory, outputs):
    given = inspect.signature(getattr(kukri, name)).bind(*args, **kwargs).arguments
    words = []
    for spec in next(op for op in _core.operators() if op.name == name).inputs:
        array = given.pop(spec.name, None)
        words.append("-" if array is None else f"{spec.name}.npy")
        if array is not None:
            np.save(directory / words[-1], array)
    for key, value in given.items():
        text = ",".join(map(str, value)) if isinstance(value, list | tuple) else value
        words += [] if value is None else [f"--{key.replace('_', '-')}={text}"]
    result = cli("op", name, *words, *(f"--output=out{i}.npy" for i in range(outputs)), "--target", target)
    assert (result.returncode, result.stderr) == (0, "")
    arrays = [np.load(directory / f"out{i}.npy") for i in range(outputs)]
    return [to_torch(array.view(ml_dtypes.bfloat16) if array.dtype.kind == "V" else array) for array in arrays]


@targets
@pytest.mark.parametrize(
    ("dtype", "front_end"), [("float32", through_numpy), ("bfloat16", through_torch), ("float16", through_files)]
)
@pytest.mark.parametrize("name", cases(16))
def test_matches_torch(name, dtype, front_end, target, cli, tmp_path):
    reference, calls = cases(32 // np.dtype(dtype).itemsize)[name]
    random = np.random.default_rng(1)
    for case in calls:
        args = [arg.make(random, dtype) if isinstance(arg, Random) else arg for arg in case[0]]
        args = [np.asarray(arg) if isinstance(arg, np.generic) else arg for arg in args]
        kwargs = {key: arg.make(random, dtype) if isinstance(arg, Random) else arg for key, arg in case[1].items()}
        exact = {key: to_torch(value, torch.float64) for key, value in kwargs.items()}
        expected = as_tuple(reference(*(to_torch(arg, torch.float64) for arg in args), **exact))
        results = front_end(name, args, kwargs, target, cli=cli, directory=tmp_path, outputs=len(expected))
        # A float32 sum is off by a few units of its terms for each root of their number.
        terms = max(arg.shape[-1] if arg.ndim else 1 for arg in args if isinstance(arg, np.ndarray))
        summing = 2**-20 * (terms**0.5 * (8 if "linear" in name else 1) if name in SUMS else 1)
        for result, wanted in zip(results, expected, strict=True):
            assert result.dtype == getattr(torch, "float32" if name == "cast" else dtype)
            scale = 2**-4 if name == "softmax" else 1
            torch.testing.assert_close(
                result.double(),
                wanted,
                rtol=ROUNDING[dtype] + 2**-19,
                atol=summing * scale,
                equal_nan=True,
                msg=lambda text, case=case: f"{case}: {text}",
            )


def test_both_front_ends_list_the_registry(cli):
    assert (
        [line.split()[0] for line in cli("op").stdout.splitlines()] == CATALOGUE == kukri.operators()[: len(CATALOGUE)]
    )
    # These have their own files of tests.
    family = {"matmul", "bmm", "grouped_matmul", "matmul_nz", "linear_chain", "pack_int4", "conv1d", "conv2d"}
    family |= {"attention", "packed_attention", "paged_attention", "mla_attention", "fp8_matmul", "mx_matmul"}
    assert {name for name in CATALOGUE if "quant" not in name} == {*family, *cases(16)}


@targets
@pytest.mark.parametrize("name", cases(16))
def test_benchmark_verifies_every_type(name, target, cli):
    shape = "70x300x20" if name in SUMS - {"sum"} else "70x300"
    result = cli("bench", name, "--shape", shape, "--seconds", 0, "--target", target, "--dtype", "fp16,bf16,fp32")
    assert (result.returncode, result.stderr, len(result.stdout.splitlines())) == (0, "", 5)


WHOLE = np.arange(6 * 20 * 30, dtype=np.float32).reshape(6, 20, 30) % 17


@targets
@pytest.mark.parametrize(
    "view",
    [
        lambda a: a.T,
        lambda a: a[:, ::2, 1::3],
        lambda a: a[::-1, :, ::-1],
        lambda a: a[1:, 2:, 3:],
        lambda a: np.broadcast_to(a[:, :1], a.shape),
    ],
)
def test_any_strides(view, target):
    a = view(WHOLE)
    np.testing.assert_array_equal(kukri.add(a, a[0], target=target), a + a[0])
    np.testing.assert_array_equal(kukri.sum(a, target=target), a.sum(-1))
    np.testing.assert_array_equal(
        kukri.linear(a[0], a[1], residual=(a[0] @ a[1].T).T.copy().T, target=target), 2 * a[0] @ a[1].T
    )


@targets
def test_packed_masks_and_what_is_not_read(target):
    a, b = WHOLE[0], WHOLE[1].T
    mask = WHOLE[2, :, :20] > 8
    packed = np.packbits(mask, axis=-1, bitorder="little")
    np.testing.assert_array_equal(kukri.masked_matmul(a, b, packed, target=target), a @ b * mask)
    np.testing.assert_array_equal(kukri.masked_matmul(a * np.nan, b, packed * 0, target=target), 0)
    np.testing.assert_array_equal(kukri.addmm(np.full(20, np.nan, np.float32), a, b, beta=0, target=target), a @ b)
    wide = kukri.linear(
        a.astype(np.float16), b.T.astype(np.float16), activation="clamp", max=2049, out_dtype="float32", target=target
    )
    np.testing.assert_array_equal(wide, np.minimum(a @ b, 2049))


@targets
@pytest.mark.parametrize("dtype", ROUNDING)
def test_layer_norm_of_equal_values_is_zero(dtype, target):
    rows = np.arange(990, 1010).repeat(777).reshape(20, 777).astype(dtype)
    np.testing.assert_array_equal(kukri.layer_norm(rows, 777, target=target).astype(np.float32), 0)


ONES = np.ones((3, 4), np.float32)
LABELS = np.array([0, 1, 2])


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("add", call(ONES, ONES[:2]), r"a has shape \(3, 4\) and b has \(2, 4\), which do not broadcast"),
        ("add", call(np.ones((2, 1) * 4, np.float32), np.ones((1, 2) * 4, np.float32)), "more than 6 dimensions"),
        ("addmm", call(ONES, ONES, ONES.T), r"d has shape \(3, 4\), which does not broadcast to \(3, 3\)"),
        ("linear", call(ONES, ONES.T), "w must have 4 columns"),
        ("linear", call(ONES, ONES, None, "swish"), "activation is 'swish'"),
        ("linear", call(ONES, ONES, row_scale=ONES[0]), r"row_scale has shape \(4,\); it must be \(3,\)"),
        ("linear_swiglu", call(ONES, ONES), "w has 3 rows"),
        (
            "masked_matmul",
            call(ONES, ONES.T, ONES > 0),
            r"mask is bool of shape \(3, 4\); it must be bool of shape \(3, 3\)",
        ),
        ("masked_matmul", call(ONES, ONES.T, np.ones((3, 3), np.uint8)), r"uint8 of shape \(3, 1\)"),
        ("cross_entropy", call(ONES, LABELS + 2), "label 2 is 4; it must be from 0 to 3"),
        ("cross_entropy", call(ONES, LABELS - 1, target="sim"), "label 0 is -1"),
        ("cross_entropy", call(ONES, LABELS + 2**32), "label 0 is 4294967296"),
        ("cross_entropy", call(ONES, LABELS[:2]), r"labels has shape \(2,\)"),
        ("mse_loss", call(ONES, ONES, reduction="median"), "reduction is 'median'"),
        ("softmax", call(ONES, 2), "dim is 2"),
        ("max", call(ONES[:, :0]), "dimension -1 of x is empty"),
        ("layer_norm", call(ONES, 3), r"does not end in the normalized shape \(3,\)"),
        ("rms_norm", call(ONES, 4, ONES[0, :3]), r"weight has shape \(3,\)"),
        ("nz_to_nd", call(np.ones((1, 1, 16, 16), np.float32)), r"it must be \(2, 1, 16, 8\)"),
    ],
)
def test_mistakes_are_named(name, arguments, message):
    with pytest.raises(ValueError, match=message):
        getattr(kukri, name)(*arguments[0], **arguments[1])
