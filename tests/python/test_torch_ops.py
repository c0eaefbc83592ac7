"""torch.ops.kukri: each operator under opcheck and torch.compile."""

import pytest
import torch
from torch.fx.experimental.proxy_tensor import make_fx

import kukri
import kukri.torch

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore:.*not a leaf Tensor")


def r(*shape, dtype=torch.float32):
    return (torch.rand(shape, generator=torch.Generator().manual_seed(sum(shape))) + 0.5).to(dtype)


def small(*shape):
    return (r(*shape) * 9 - 8).to(torch.int8)


def codes(*shape):
    return (r(*shape) * 6).to(torch.uint8)


def ints(*values):
    return torch.tensor(values)


def examples(m):
    """For each operator, a call whose sizes depend on `m`."""
    half, table = torch.float16, (ints([2, 0]), ints(11))
    unary = "relu gelu silu sigmoid tanh exp log sqrt rsqrt erf sin cos copy transpose nd_to_nz leaky_relu rms_norm"
    return {
        **{name: ((r(m, 6),), {}) for name in [*unary.split(), "softmax", "log_softmax", "max"]},
        **{name: ((r(m, 1, 6), r(3, 6)), {}) for name in ("add", "mul", "pow")},
        "matmul": ((r(m, 1, 5, 4), r(3, 6, 4), r(6)), {"transpose_b": True}),
        "bmm": ((r(2, m, 4), r(2, 4, 3)), {}),
        "grouped_matmul": ((r(m + 3, 4), r(2, 4, 5), ints(1, 3), r(2, 5)), {}),
        "linear": ((r(2, m, 4), r(6, 4), r(6), "gelu"), {"residual": r(2, m, 6)}),
        "addmm": ((r(3), r(m, 4), r(4, 3)), {"beta": 2.0}),
        "linear_swiglu": ((r(m, 4), r(6, 4)), {}),
        "masked_matmul": ((r(m, 4), r(4, 3), r(m, 3) > 1), {}),
        "matmul_nz": ((r(m, 16, dtype=half), r(2, 1, 16, 16, dtype=half)), {}),
        "linear_chain": ((r(m, 4, dtype=half), r(16, 4, dtype=half), r(3, 16, dtype=half)), {"activation": "relu"}),
        "quant_matmul": ((r(m, 32), small(6, 32), r(6)), {}),
        "grouped_quant_matmul": ((r(m, 32), small(2, 6, 32), ints(1, 1), r(2, 6)), {}),
        "quantize_weights": ((r(m, 64), 4, 32, True), {}),
        "pack_int4": ((small(m, 7),), {}),
        "quantize_rows": ((r(m, 6),), {}),
        "fp8_matmul": ((codes(m, 8), codes(6, 8), r(6)), {}),
        "mx_matmul": ((codes(m, 64), codes(6, 64), codes(6, 2) + 120, codes(m, 2) + 120), {}),
        "quantize_fp8": ((r(m, 6),), {}),
        "quantize_mx": ((r(m, 64), "e2m1"), {}),
        "attention": ((r(2, 4, m, 8), r(2, 2, m + 1, 8), r(2, 2, m + 1, 6), None, True), {}),
        "packed_attention": ((r(m, 2, 8), r(6, 2, 8), r(6, 2, 4), ints(0, 1, m), ints(0, 2, 6)), {}),
        "paged_attention": ((r(1, 2, m, 8), r(3, 16, 2, 8), r(3, 16, 2, 4), *table), {}),
        "mla_attention": ((r(1, 2, m, 8), r(3, 16, 8), *table), {"value_dim": 4}),
        "conv1d": ((r(2, 3, m + 5), r(4, 3, 3), r(4), 2, 1), {}),
        "conv2d": ((r(2, m + 4, 7, 4), r(6, 3, 2, 2)), {"groups": 2, "stride": [2, 1], "channels_last": True}),
        "rotary": ((r(2, m, 6), r(m, 6), r(m, 6)), {}),
        "scale": ((r(m, 6), 3.0), {}),
        "cast": ((r(m, 6), "float16"), {}),
        "clamp": ((r(m, 6),), {"max": 1.0}),
        "sum": ((r(3, m, 6), 0, True), {}),
        "layer_norm": ((r(m, 6), [6], r(6), r(6)), {}),
        "cross_entropy": ((r(m, 6), torch.arange(m) % 6), {"reduction": "none"}),
        "mse_loss": ((r(m, 6), r(m, 6) * 2), {}),
        "nz_to_nd": ((r(m, 2, 1, 16, 8), 10, 9), {}),
        "nchw_to_nc1hwc0": ((r(m, 3, 4, 5),), {}),
        "nc1hwc0_to_nchw": ((r(m, 1, 4, 5, 8), 3), {}),
    }


CATALOGUE = kukri._catalogue.__all__
# These have no gradient, or one that reads its lists on the host.
FORWARD_ONLY = {
    name for name in CATALOGUE if any(part in name for part in ("quant", "fp8", "mx", "nz", "c0", "_attention"))
}
FIXED_SIZES = {
    "matmul_nz",
    "quantize_weights",
    "quantize_mx",
    "pack_int4",
    "nd_to_nz",
    "nz_to_nd",
    "nchw_to_nc1hwc0",
    "nc1hwc0_to_nchw",
}


@pytest.fixture(autouse=True)
def fresh_compiler():
    torch.compiler.reset()


@pytest.mark.parametrize("name", CATALOGUE)
def test_opcheck(name):
    args, kwargs = examples(5)[name]
    for value in (*args, *kwargs.values()):
        if isinstance(value, torch.Tensor) and value.is_floating_point():
            value.requires_grad_(name not in FORWARD_ONLY)
    assert set(torch.library.opcheck(getattr(torch.ops.kukri, name).default, args, kwargs).values()) == {"SUCCESS"}


@pytest.mark.parametrize(
    ("op", "args", "kwargs"),
    [
        ("linear.all", (r(5, 4), r(6, 4), None, "silu"), {"return_preactivation": True}),
        ("rms_norm.all", (r(5, 4),), {"residual": r(5, 4) * 2, "return_sum": True}),
        ("attention.all", (r(2, 5, 8), r(2, 6, 8), r(2, 6, 4)), {"return_lse": True}),
        ("conv2d.padding", (r(2, 3, 5, 6), r(4, 3, 2, 3)), {"padding": "same"}),
    ],
)
def test_opcheck_of_other_overloads(op, args, kwargs):
    name, overload = op.split(".")
    args = [value.requires_grad_() if isinstance(value, torch.Tensor) else value for value in args]
    assert set(torch.library.opcheck(getattr(getattr(torch.ops.kukri, name), overload), args, kwargs).values()) == {
        "SUCCESS"
    }


@pytest.mark.parametrize("name", CATALOGUE)
def test_one_graph_serves_every_size(name):
    graphs = []

    def backend(graph, _):
        graphs.append(graph)
        return graph

    def with_shapes(args, kwargs):
        results = getattr(kukri, name)(*args, **kwargs)
        return results, [y.shape for y in (results if isinstance(results, tuple) else [results])]

    compiled = torch.compile(with_shapes, fullgraph=True, backend=backend)
    for m in (11, 13, 18, 23):
        torch.testing.assert_close(compiled(*examples(m)[name]), with_shapes(*examples(m)[name]), rtol=0, atol=0)
    assert f"kukri.{name}" in graphs[0].code
    assert len(graphs) == (4 if name in FIXED_SIZES else 2)


def test_inductor_forward_and_backward():
    def block(x, w):
        return torch.ops.kukri.rms_norm(kukri.linear(x, w, activation="gelu") + 1).sum(0)

    x, w = r(7, 5), r(6, 5).requires_grad_()
    results = [f(x, w) for f in (torch.compile(block, fullgraph=True), block)]
    torch.testing.assert_close(*results)
    torch.testing.assert_close(*(torch.autograd.grad(y, w, r(6)) for y in results))


def test_tracers_see_the_call():
    def twice(x):
        return kukri.scale(x, 2)

    for traced in (make_fx(twice)(r(3)), torch.jit.trace(twice, r(3))):
        assert traced(torch.ones(3)).tolist() == [2, 2, 2]


def test_unusual_tensors():
    class Tagged(torch.Tensor):
        pass

    x = r(3, 4)
    assert torch.equal(kukri.relu(x.as_subclass(Tagged)), x)
    assert torch.equal(kukri.copy(torch._neg_view(x)), -x)
    assert torch.equal(kukri.add(x.clone().requires_grad_(), x.numpy()), 2 * x)
    assert torch.equal(
        kukri.copy(torch.frombuffer(bytearray(b"\0" + x.numpy().tobytes()), dtype=x.dtype, offset=1)), x.flatten()
    )
    assert torch.ops.kukri.linear(x.to("meta"), x.to("meta")).shape == (3, 3)


def test_mistakes_are_named_when_dispatched():
    x = r(3, 4).requires_grad_()
    with pytest.raises(TypeError, match="transpose_a must be true or false"):
        kukri.matmul(x, x, transpose_a="yes")
    with pytest.raises(NotImplementedError, match="x has a tangent"):
        torch.func.jvp(kukri.relu, (r(3),), (r(3),))
    with pytest.raises(TypeError, match="missing its input b"):
        kukri.matmul(x)
    with pytest.raises(ValueError, match="do not match"):
        torch.ops.kukri.matmul(x, x)
