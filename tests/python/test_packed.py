"""kukri.pack, against plain loops on whole numbers, whose products are exact."""

import pickle

import numpy as np
import pytest
import torch
import torch.nn.functional as F

import kukri

every_type = pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])


def whole(*shape, dtype=torch.float32):
    return torch.randint(-1, 2, shape, generator=torch.Generator().manual_seed(sum(shape))).to(dtype)


@every_type
@pytest.mark.parametrize(("n", "k"), [(1, 1), (130, 77), (256, 900), (0, 5), (6, 0)])
def test_linear(n, k, dtype):
    w, bias = whole(n, k, dtype=dtype), whole(n, dtype=dtype)
    for packed in (kukri.pack(w), kukri.Packed(w.T.contiguous().T)):
        for m in (1, 3, 7, 200):
            x = whole(m, k, dtype=dtype)
            sums = x.double() @ w.double().T + bias
            assert torch.equal(kukri.linear(x, packed, bias), sums.to(dtype))
            assert torch.equal(kukri.linear(x, packed, bias, "relu", out_dtype="float32"), sums.relu().float())
            if n % 2 == 0:
                gated = F.silu(sums[:, : n // 2]) * sums[:, n // 2 :]
                torch.testing.assert_close(kukri.linear_swiglu(x, packed, bias), gated.to(dtype))
        assert len(packed._forms) == (n * k > 0)


@every_type
def test_one_filter_in_several_convolutions(dtype):
    w = whole(6, 3, 3, 3, dtype=dtype)
    packed = kukri.pack(w)
    for groups, stride in ((1, 1), (2, 1), (2, 2)):
        x = whole(2, 3 * groups, 9, 8, dtype=dtype)
        wanted = F.conv2d(x.double(), w.double(), None, stride, 1, groups=groups).to(dtype)
        assert torch.equal(kukri.conv2d(x, packed, None, stride, 1, groups=groups), wanted)
        wanted = F.conv2d(x.double(), w.movedim(3, 1).double(), groups=groups).movedim(1, 3).to(dtype)
        assert torch.equal(kukri.conv2d(x.movedim(1, 3), packed, groups=groups, channels_last=True), wanted)


@pytest.mark.parametrize("m", [1, 50])
def test_dynamic_w8a8(m):
    x, w, scale, bias = whole(m, 100) * 127, whole(70, 100, dtype=torch.int8), whole(70), whole(70) * 3
    result = kukri.quant_matmul(x, kukri.pack(w), scale, bias=bias, quantize_x=True)
    assert torch.equal(result, x @ w.float().T * scale + bias)


@pytest.mark.parametrize("target", ["cpu", "sim"])
def test_it_is_a_copy_that_any_operator_takes(target):
    w = whole(20, 30).numpy()
    wanted, x, packed = w @ w.T, w.copy(), kukri.pack(w)
    w[:] = 0
    np.testing.assert_array_equal(kukri.linear(x, packed, target=target), wanted)
    np.testing.assert_array_equal(kukri.matmul(pickle.loads(pickle.dumps(packed)), x.T, target=target), wanted)
    with pytest.raises(ValueError, match="w must have 29 columns"):
        kukri.linear(x[:, 1:], packed, target=target)
    with pytest.raises(TypeError, match="pack: w is a list"):
        kukri.pack([1.0])
