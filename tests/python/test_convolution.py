"""conv1d and conv2d against PyTorch in float64."""

import pytest
import torch
import torch.nn.functional as F

import kukri

targets = pytest.mark.parametrize("target", ["cpu", "sim"])
layouts = pytest.mark.parametrize("channels_last", [False, True])
FLOATS = [torch.float16, torch.bfloat16, torch.float32]


def whole(*shape, dtype=torch.float32):
    """Small whole numbers, which make every sum exact."""
    return torch.randint(-3, 4, shape, generator=torch.Generator().manual_seed(sum(shape))).to(dtype)


def convolve(x, w, *args, channels_last=False, residual=None, **options):
    """Takes and returns channels first, whatever the operator is given."""
    function = kukri.conv1d if w.dim() == 3 else kukri.conv2d
    if not channels_last:
        return function(x, w, *args, residual=residual, **options)
    place = 1 - w.dim()
    residual = residual if residual is None else residual.movedim(place, -1)
    return function(
        x.movedim(place, -1), w.movedim(1, -1), *args, channels_last=True, residual=residual, **options
    ).movedim(-1, place)


@targets
@layouts
@pytest.mark.parametrize("dtype", [*FLOATS, torch.int8])
@pytest.mark.parametrize(
    ("x", "w", "options"),
    [
        ((2, 3, 30, 31), (20, 3, 7, 7), {"stride": 2, "padding": 3}),
        ((2, 40, 9, 14), (33, 40, 1, 1), {}),
        ((24, 11, 13), (12, 6, 3, 2), {"stride": (1, 2), "padding": (2, 0), "dilation": (2, 1), "groups": 4}),
        ((2, 40, 12, 12), (40, 1, 3, 3), {"padding": "same", "groups": 40}),
        ((0, 4, 5, 5), (6, 4, 3, 3), {"padding": "valid"}),
        ((2, 20, 700), (18, 20, 5), {"stride": 3, "padding": 4, "dilation": 2}),
        ((8, 100), (16, 1, 4), {"padding": "same", "dilation": 2, "groups": 8}),
    ],
)
def test_like_pytorch(x, w, options, dtype, channels_last, target):
    x, w = whole(*x, dtype=dtype), whole(*w, dtype=dtype)
    bias = whole(len(w), dtype=torch.int32 if dtype == torch.int8 else dtype)
    exact = (F.conv1d if w.dim() == 3 else F.conv2d)(x.double(), w.double(), bias.double(), **options)
    result = convolve(x, w, bias, **options, channels_last=channels_last, target=target)
    torch.testing.assert_close(result, exact.to(bias.dtype), rtol=0, atol=0)


@targets
@layouts
@pytest.mark.parametrize("dtype", FLOATS)
def test_error_is_at_most_twice_pytorchs(dtype, channels_last, target):
    torch.manual_seed(0)
    x, w = torch.randn(2, 128, 14, 14).to(dtype), torch.randn(64, 128, 3, 3).to(dtype)
    exact = F.conv2d(x.double(), w.double(), None, 1, 1)
    ours = convolve(x, w, None, 1, 1, channels_last=channels_last, target=target) - exact
    assert ours.norm() <= 2 * (F.conv2d(x, w, None, 1, 1) - exact).norm()


@targets
@layouts
@pytest.mark.parametrize(
    ("dtype", "result"), [(torch.float16, torch.float16), (torch.int8, torch.float32), (torch.int8, torch.int8)]
)
def test_scale_residual_and_activation(dtype, result, channels_last, target):
    x, w, residual = (
        whole(2, 20, 9, 9, dtype=dtype),
        whole(35, 20, 3, 3, dtype=dtype),
        whole(2, 35, 8, 10, dtype=result),
    )
    scale = whole(35) / 2
    exact = F.conv2d(F.pad(x.double(), (1, 2, 1, 0)), w.double()) * scale.view(35, 1, 1) + residual
    exact = exact.round().clamp(max=127) if result == torch.int8 else exact
    options = {"scale": scale, "residual": residual, "activation": "relu", "out_dtype": result}
    found = convolve(x, w, padding=(1, 0, 1, 2), **options, channels_last=channels_last, target=target)
    torch.testing.assert_close(found, exact.relu().to(result), rtol=0, atol=0)


X, W = whole(1, 6, 8, 8), whole(4, 6, 3, 3)


@targets
@pytest.mark.parametrize(
    ("args", "options", "message"),
    [
        ((X[..., :2], W), {}, "in width, the filter spans 3, which is larger than the 2 of the padded input"),
        ((X, W), {"dilation": (5, 1), "padding": 1}, "in height, the filter spans 11"),
        ((X, W), {"groups": 3}, "4 output channels, which 3 groups do not divide"),
        ((X, W), {"groups": 2}, "w must have 3 channels"),
        ((X, W[0]), {}, "must have 4 dimensions"),
        ((X, W, whole(6)), {}, "bias has shape"),
        ((X, W), {"residual": X}, "residual has shape"),
        ((X, W), {"stride": 0}, "the stride is 0"),
        ((X, W), {"stride": (1, 1, 1)}, "one number, or two"),
        ((X, W), {"padding": -1}, "the padding is -1"),
        ((X, W), {"padding": "same", "stride": 2}, "needs a stride of 1"),
        ((X, W), {"padding": "full"}, "integers or 'same' or 'valid'"),
        ((X.char(), W.char()), {"activation": "relu", "out_dtype": "int32"}, "takes no scale"),
    ],
)
def test_mistakes_are_named(args, options, message, target):
    with pytest.raises((ValueError, TypeError), match=message):
        kukri.conv2d(*args, **options, target=target)


def test_the_chips_limit_is_stated():
    x, w = whole(1, 2, 500), whole(3, 2, 4)
    torch.testing.assert_close(kukri.conv1d(x, w, stride=64), F.conv1d(x, w, stride=64))
    with pytest.raises(ValueError, match="strides up to 63"):
        kukri.conv1d(x, w, stride=64, target="sim")
