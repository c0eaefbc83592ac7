"""The quantised products and their helpers, against NumPy in float64."""

import os

import ml_dtypes
import numpy as np
import pytest
import torch

import kukri

ROUNDING = {"float32": 2**-22, "float16": 2**-11, "bfloat16": 2**-8}
targets = pytest.mark.parametrize("target", ["cpu", "sim"])
floats = pytest.mark.parametrize("dtype", ["float32", "float16", ml_dtypes.bfloat16])
widths = pytest.mark.parametrize("bits", [8, 4])
both_widths = pytest.mark.parametrize(
    "bits", [8, pytest.param(4, marks=pytest.mark.skipif(os.getenv("KUKRI_CHIP") == "950", reason="it has no int4"))]
)


def uniform(*shape, dtype="float32", low=-1.0, high=1.0):
    return np.asarray(np.random.default_rng(sum(shape)).uniform(low, high, shape)).astype(dtype)


def integers(*shape, bits=8):
    return np.random.default_rng(sum(shape)).integers(-(2 ** (bits - 1)), 2 ** (bits - 1), shape).astype(np.int8)


def stored(values, bits):
    return kukri.pack_int4(values) if bits == 4 else values


def wide(x):
    return np.asarray(x).astype(np.float64)


def unpacked(values):
    if values.dtype == np.int8:
        return wide(values)
    digits = np.stack([values & 15, values >> 4], -1).reshape(*values.shape[:-1], -1)
    return (wide(digits) + 8) % 16 - 8


def dequantized(values, scale, zero_point=0):
    groups = unpacked(values).reshape(*scale.shape, -1)
    return ((groups - wide(zero_point)[..., None]) * wide(scale)[..., None]).reshape(*values.shape[:-1], -1)


def assert_near(result, exact, error=0):
    assert result.shape == exact.shape
    assert np.all(abs(wide(result) - exact) <= error + ROUNDING[result.dtype.name] * (abs(exact) + error) + 2**-24)


def test_the_first_of_a_pair_is_in_the_low_half():
    assert kukri.pack_int4(np.array([[1, -2, -8], [7, 0, -1]], np.int8)).tolist() == [[0xE1, 0x08], [0x07, 0x0F]]


@floats
@widths
@pytest.mark.parametrize("group_size", [0, 32])
@pytest.mark.parametrize("zero_point", [False, True])
def test_weights_are_within_half_a_step(dtype, bits, group_size, zero_point):
    w = uniform(2, 9, 96, dtype=dtype, low=-0.3)
    w[0, 0], w[0, 1], w[0, 2] = 0, 1e-7, abs(w[0, 2])
    parts = kukri.quantize_weights(w, bits, group_size, zero_point)
    step = wide(parts[1]).repeat(group_size or 96, -1)
    assert np.all(abs(dequantized(*parts) - wide(w)) <= step * 0.5001)
    assert step.max() <= 1 and step[1].max() < 1.01 * (1.3 if zero_point else 2) / (2**bits - 2)


@targets
@floats
@pytest.mark.parametrize("shape", [(3, 5, 100), (2, 40000), (7,)])
def test_rows_reach_127(shape, dtype, target):
    x = uniform(*shape, dtype=dtype)
    values, scale = kukri.quantize_rows(x, target=target)
    assert np.all(abs(values).max(-1) == 127)
    assert np.all(abs(values * wide(scale) - wide(x)) <= scale * 0.5001)
    assert not kukri.quantize_rows(x * 0, target=target)[0].any()


@targets
@both_widths
@pytest.mark.parametrize(("m", "n", "k"), [(70, 130, 1001), (1, 5, 9000), (2, 3, 0), (0, 3, 4)])
def test_integer_results_are_exact(m, n, k, bits, target):
    x, w = abs(integers(m, k, bits=bits) | 1), abs(integers(n, k, bits=bits) | 1)
    result = kukri.quant_matmul(stored(x, bits), stored(w, bits), target=target)
    np.testing.assert_array_equal(result, (x.astype(np.int32) @ w.astype(np.int32).T), strict=True)


@targets
@floats
@both_widths
@pytest.mark.parametrize(("x_shape", "w_shape"), [((), ()), ((2, 20), (50,)), ((2, 20, 1), (1,)), ((1,), (50, 1))])
def test_scales_of_tensors_channels_and_tokens(x_shape, w_shape, bits, dtype, target):
    x, w, bias = integers(2, 20, 64, bits=bits), integers(50, 64, bits=bits), uniform(50)
    x_scale, w_scale = uniform(*x_shape, low=0.1), uniform(*w_shape, dtype=dtype, low=0.001, high=0.01)
    per_token = wide(x_scale).reshape(2, 20, 1) if x_scale.size > 1 else wide(x_scale)
    exact = wide(x) @ wide(w).T * per_token * wide(w_scale).reshape(-1)
    result = kukri.quant_matmul(
        stored(x, bits), stored(w, bits), w_scale, x_scale, bias=bias, activation="relu", target=target
    )
    assert result.dtype == dtype
    assert_near(result, np.maximum(exact + bias, 0), 2**-22 * abs(exact))


@targets
@floats
@pytest.mark.parametrize("k", [0, 200])
def test_dynamic_quantisation_is_its_two_steps(k, dtype, target):
    x, (w, scale) = uniform(33, k, dtype=dtype), kukri.quantize_weights(uniform(70, k, dtype=dtype))
    values, x_scale = kukri.quantize_rows(x, target=target)
    result = kukri.quant_matmul(x, w, scale, quantize_x=True, target=target)
    assert_near(result, values * wide(x_scale) @ (w * wide(scale)).T)


def weight_error(x, weights):
    """Each weight is rounded to x's type, and the sums are float32."""
    return (ROUNDING[x.dtype.name] + 2**-20) * (abs(wide(x)) @ abs(weights).mT) + 2**-20 * abs(wide(x)).sum(-1)[
        ..., None
    ]


@targets
@floats
@widths
@pytest.mark.parametrize(
    ("m", "k", "group_size", "zeros"), [(1, 384, 128, True), (70, 192, 32, False), (3, 77, 0, True)]
)
def test_weights_alone(m, k, group_size, zeros, bits, dtype, target):
    x, bias = uniform(m, k, dtype=dtype), uniform(150, dtype=dtype)
    w, scale, *zero = kukri.quantize_weights(uniform(150, k, dtype=dtype), bits, group_size, zeros)
    weights = dequantized(w, scale, *zero)[:, :k]
    result = kukri.quant_matmul(x, w, scale, None, *zero, bias=bias, target=target)
    assert_near(result, wide(x) @ weights.T + wide(bias), weight_error(x, weights))


SIZES = np.array([40, 0, 1, 25])
GROUP_OF_ROW = np.arange(4).repeat(SIZES)


def grouped(x, weights):
    return np.einsum("mk,mnk->mn", wide(x), weights[GROUP_OF_ROW])


@targets
@pytest.mark.parametrize("scale_shape", [(4,), (4, 50)])
def test_grouped_w8a8(scale_shape, target):
    x, w, bias = integers(70, 96), integers(4, 50, 96), uniform(4, 50)
    x_scale, scale = uniform(70), uniform(*scale_shape)
    exact = grouped(x[:66], w * wide(scale).reshape(4, -1, 1)) * x_scale[:66, None]
    result = kukri.grouped_quant_matmul(x, w, SIZES, scale, x_scale, bias=bias, target=target)
    assert_near(result[:66], exact + bias[GROUP_OF_ROW], 2**-22 * abs(exact))
    assert not result[66:].any()
    np.testing.assert_array_equal(kukri.grouped_quant_matmul(x[:66], w, SIZES, target=target), grouped(x[:66], wide(w)))


@targets
def test_grouped_w4a16_from_torch(target):
    x = uniform(66, 128, dtype="float16")
    parts = kukri.quantize_weights(uniform(4, 50, 128, dtype="float16"), 4, 64, True)
    w, scale, zero = map(torch.from_numpy, parts)
    result = kukri.grouped_quant_matmul(
        torch.from_numpy(x), w, torch.from_numpy(SIZES), scale, zero_point=zero, target=target
    )
    weights = dequantized(*parts)
    assert_near(result.numpy(), grouped(x, weights), weight_error(x, weights).max(0))


@pytest.mark.parametrize("name", ["quantize_weights", "pack_int4", "quantize_rows"])
def test_helpers_have_benchmarks(name, cli):
    result = cli("bench", name, "--shape", "70x301", "--seconds", 0, "--explain")
    assert (result.returncode, result.stderr) == (0, "")


X, Q, W, SCALE = uniform(3, 64), integers(3, 64), integers(5, 64), uniform(5)


@pytest.mark.parametrize(
    ("name", "args", "kwargs", "message"),
    [
        ("quant_matmul", (Q, W, SCALE[:4]), {}, r"weight_scale has shape \(4,\); it must be \(\) or \(1,\) or \(5,\)"),
        ("quant_matmul", (Q, W, SCALE, SCALE), {}, r"x_scale has shape \(5,\)"),
        ("quant_matmul", (Q, W, uniform(5, 2)), {}, r"weight_scale has shape \(5, 2\)"),
        ("quant_matmul", (X, W, uniform(5, 4)), {}, "4 groups do not cut K = 64"),
        ("quant_matmul", (X, W, uniform(2, 5)), {}, r"weight_scale has shape \(2, 5\)"),
        ("quant_matmul", (X, W, uniform(5, 2), None, SCALE), {}, r"zero_point has shape \(5,\); it must be \(5, 2\)"),
        ("quant_matmul", (X, W), {}, "needs weight_scale"),
        ("quant_matmul", (X.astype(np.float16), W, SCALE), {}, "it must be float16 like x"),
        ("quant_matmul", (X, W, SCALE, SCALE[:3]), {}, "x_scale belongs to a quantised x"),
        ("quant_matmul", (Q, W, SCALE, None, SCALE), {}, "zero_point needs a floating-point x"),
        ("quant_matmul", (X, W.view(np.uint8), SCALE), {}, "w must have 32 columns, each of two int4 values"),
        ("quant_matmul", (Q, W, SCALE), {"quantize_x": True}, "quantize_x takes a floating-point x"),
        ("quant_matmul", (Q, W, SCALE), {"out_dtype": "int32"}, "int32 result takes no scale"),
        ("grouped_quant_matmul", (Q, W[None], np.array([4])), {}, "exceed M = 3"),
        ("grouped_quant_matmul", (Q, W[None], np.array([3]), SCALE), {}, r"weight_scale has shape \(5,\)"),
        ("quantize_weights", (X, 3), {}, "bits is 3"),
        ("quantize_weights", (X, 4, 96), {}, "group_size is 96"),
        ("quantize_weights", (X * np.float32("inf"),), {}, "row 0 of the weights has a value that is not finite"),
        ("quantize_weights", (X,), {"target": "sim"}, "on the host"),
        ("pack_int4", (np.array([[0, 1], [8, 0]], np.int8),), {}, "row 1, column 0 is 8"),
    ],
)
def test_mistakes_are_named(name, args, kwargs, message):
    with pytest.raises((ValueError, TypeError), match=message):
        getattr(kukri, name)(*args, **kwargs)
