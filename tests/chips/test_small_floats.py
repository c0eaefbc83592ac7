"""fp8 and the MX formats, on the CPU and the 950, against the types of ml_dtypes."""

import ml_dtypes
import numpy as np
import pytest

import kukri

TYPES = {"e4m3": ml_dtypes.float8_e4m3fn, "e5m2": ml_dtypes.float8_e5m2, "e2m1": ml_dtypes.float4_e2m1fn}
RANDOM = np.random.default_rng(0)
places = pytest.mark.parametrize("on", [{}, {"target": "sim", "chip": "950"}], ids=["cpu", "sim"])


def decoded(codes, format):
    if format == "e2m1":
        codes = np.stack([codes & 15, codes >> 4], -1).reshape(len(codes), 2 * codes.shape[1])
    return codes.view(TYPES[format]).astype(np.float64)


def spread(scales):
    return np.repeat(2.0 ** (scales - 127.0), 32, -1)


def values(*shape):
    return (RANDOM.normal(size=shape) * 2.0 ** RANDOM.integers(-4, 4, shape)).astype(np.float32)


def assert_product(y, x, w, bias):
    rounding = {"float32": 0, "float16": 2**-11, "bfloat16": 2**-8}[y.dtype.name]
    exact = x @ w.T + bias
    bound = 2**-22 * (np.sqrt(x.shape[1]) + 4) * (abs(x) @ abs(w).T + abs(bias)) + rounding * abs(exact) + 2**-24
    assert y.shape == exact.shape
    assert (abs(y.astype(np.float64) - exact) <= bound).all()


@pytest.mark.parametrize("format", TYPES)
def test_quantize_mx_follows_the_ocp_rule(format):
    x = values(9, 192)
    codes, scales = kukri.quantize_mx(x, format)
    largest = float(ml_dtypes.finfo(TYPES[format]).max)
    top = abs(x).reshape(9, -1, 32).max(-1)
    np.testing.assert_array_equal(scales, 127 + np.floor(np.log2(top)) - np.floor(np.log2(largest)))
    nearest = np.clip(x / spread(scales), -largest, largest).astype(TYPES[format])
    np.testing.assert_array_equal(decoded(codes, format), nearest.astype(np.float64))


@places
@pytest.mark.parametrize("format", TYPES)
def test_mx_matmul(format, on):
    shapes = [(1, 5, 64), (0, 3, 64), (3, 4, 0), (37, 300, 192), (300, 70, 1344), (520, 530, 128)]
    for (m, n, k), out in zip(shapes, 2 * ["float32", "bfloat16", "float16"], strict=True):
        (x, x_scale), (w, w_scale) = (kukri.quantize_mx(values(rows, k), format) for rows in (m, n))
        bias = values(n)
        y = kukri.mx_matmul(x, w, w_scale, x_scale, bias, format=format, out_dtype=out, **on)
        assert_product(y, decoded(x, format) * spread(x_scale), decoded(w, format) * spread(w_scale), bias)


@places
@pytest.mark.parametrize("format", ["e4m3", "e5m2"])
def test_fp8_matmul(format, on):
    shapes = [(1, 5, 3), (0, 3, 9), (3, 4, 0), (37, 300, 191), (300, 70, 1345), (520, 530, 100)]
    for (m, n, k), out in zip(shapes, 2 * ["float32", "bfloat16", "float16"], strict=True):
        given = values(m, k)
        (x, x_scale), (w, w_scale) = kukri.quantize_fp8(given, format), kukri.quantize_fp8(values(n, k), format)
        np.testing.assert_array_equal(x, (given / x_scale).astype(TYPES[format]).view(np.uint8))
        bias = values(n)
        y = kukri.fp8_matmul(x, w, w_scale, x_scale, bias, format=format, out_dtype=out, **on)
        assert_product(y, decoded(x, format) * x_scale, decoded(w, format) * w_scale, bias)


@places
def test_every_code_is_decoded(on):
    codes = np.arange(256, dtype=np.uint8)[:, None]
    for format in ("e4m3", "e5m2"):
        one = np.ones((1, 1), TYPES[format]).view(np.uint8)
        y = kukri.fp8_matmul(codes, one, format=format, out_dtype="float32", **on)
        np.testing.assert_array_equal(y, decoded(codes, format))


def test_mistakes_are_named():
    codes, scales = np.zeros((4, 64), np.uint8), np.zeros((4, 2), np.uint8)
    for call, message in [
        (lambda: kukri.quantize_mx(values(4, 96)), "multiple of 64"),
        (lambda: kukri.quantize_fp8(np.array([[1], [np.inf]], np.float32)), "row 1 has a value that is not finite"),
        (lambda: kukri.fp8_matmul(codes, codes, format="e2m1"), "format is 'e2m1'"),
        (lambda: kukri.mx_matmul(codes, codes, scales, scales, format="e2m1"), "weight_scale has shape"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
