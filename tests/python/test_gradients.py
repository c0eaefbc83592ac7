"""Gradients against PyTorch's own, in float64."""

import pytest
import torch
import torch.nn.functional as F

import kukri
import kukri.torch

SIZES, LABELS = torch.tensor([3, 0, 5]), torch.tensor([0, 4, 2, 2, 1, 3])
MASK = torch.arange(35).view(5, 7) % 3 > 0
sdpa = F.scaled_dot_product_attention


def by_m(a, b, bias):
    parts = [rows @ matrix + added for rows, matrix, added in zip(a[:8].split(SIZES.tolist()), b, bias, strict=True)]
    return F.pad(torch.cat(parts), (0, 0, 0, len(a) - 8))


def by_k(a, b, bias):
    pairs = zip(a[:8].split(SIZES.tolist()), b[:8].split(SIZES.tolist()), strict=True)
    return torch.stack([left.T @ right for left, right in pairs]) + bias[:, None]


def capped(q, k, v, slopes):
    ahead = torch.arange(7) - torch.arange(2, 7)[:, None]
    scores = 2 * torch.tanh(q @ k.repeat_interleave(2, 1).mT / 8**0.5 / 2) - slopes.view(4, 1, 1) * ahead.abs()
    scores = scores.masked_fill((ahead > 0) | (ahead < -3), -torch.inf)
    return scores.softmax(-1) @ v.repeat_interleave(2, 1), scores.logsumexp(-1)


def packed(q, k, v):
    parts = zip(
        *(t.transpose(0, 1).split(sizes, 1) for t, sizes in [(q, [2, 3]), (k, [4, 3]), (v, [4, 3])]), strict=True
    )
    return torch.cat([sdpa(*part) for part in parts], 1).transpose(0, 1)


def scaled(x, w, bias, residual, rows, columns):
    before = x @ w.T * rows[..., None] * columns + bias
    return F.silu(before) + residual, before


QKV = [(2, 4, 5, 8), (2, 2, 7, 8), (2, 2, 7, 6)]
# The operator, the inputs that have gradients with their shapes, its other arguments, and the same in PyTorch.
CASES = [
    *(
        ("matmul", {"a": a, "b": b}, {}, torch.matmul)
        for a in [(4,), (3, 4), (2, 1, 3, 4)]
        for b in [(4,), (4, 5), (6, 4, 5)]
    ),
    (
        "matmul",
        {"a": (2, 4, 3), "b": (5, 4), "bias": (1, 5)},
        {"transpose_a": True, "transpose_b": True},
        lambda a, b, bias: a.mT @ b.T + bias,
    ),
    ("bmm", {"a": (2, 3, 4), "b": (2, 4, 5)}, {}, torch.bmm),
    ("linear", {"x": (4,), "w": (5, 4), "bias": (5,)}, {}, F.linear),
    ("linear", {"x": (0, 4), "w": (5, 4), "bias": (5,)}, {}, F.linear),
    *(
        ("linear", {"x": (2, 3, 4), "w": (5, 4), "bias": (5,)}, {"activation": name}, lambda *t, f=f: f(F.linear(*t)))
        for name, f in {"relu": F.relu, "gelu": F.gelu, "leaky_relu": F.leaky_relu, "tanh": torch.tanh}.items()
    ),
    (
        "linear",
        {"x": (2, 3, 4), "w": (5, 4), "bias": (5,), "residual": (2, 3, 5), "row_scale": (2, 3), "column_scale": (5,)},
        {"activation": "silu", "return_preactivation": True},
        scaled,
    ),
    ("grouped_matmul", {"a": (9, 4), "b": (3, 4, 5), "bias": (3, 5)}, {"group_sizes": SIZES}, by_m),
    (
        "grouped_matmul",
        {"a": (9, 4), "b": (3, 5, 4), "bias": (3, 5)},
        {"group_sizes": SIZES.cumsum(0), "cumulative": True, "transpose_b": True},
        lambda a, b, bias: by_m(a, b.mT, bias),
    ),
    ("grouped_matmul", {"a": (9, 4), "b": (9, 5), "bias": (3, 5)}, {"group_sizes": SIZES, "transpose_a": True}, by_k),
    ("softmax", {"x": (3, 6, 2)}, {"dim": 1}, lambda x: x.softmax(1)),
    ("log_softmax", {"x": (3, 6)}, {}, lambda x: x.log_softmax(-1)),
    (
        "layer_norm",
        {"x": (3, 2, 6), "weight": (2, 6), "bias": (2, 6)},
        {},
        lambda x, w, b: F.layer_norm(x, (2, 6), w, b),
    ),
    ("layer_norm", {"x": (3, 6)}, {"eps": 0.5}, lambda x: F.layer_norm(x, (6,), eps=0.5)),
    (
        "rms_norm",
        {"x": (3, 6), "weight": (6,), "residual": (3, 6)},
        {"return_sum": True},
        lambda x, w, more: (F.rms_norm(x + more, (6,), w, 2**-23), x + more),
    ),
    *(
        (
            "mse_loss",
            {"a": (3, 4), "b": (3, 4)},
            {"reduction": how},
            lambda a, b, how=how: F.mse_loss(a, b, reduction=how),
        )
        for how in ("mean", "sum", "none")
    ),
    ("cross_entropy", {"x": (6, 5)}, {"labels": LABELS}, lambda x: F.cross_entropy(x, LABELS)),
    (
        "cross_entropy",
        {"x": (2, 5, 3)},
        {"labels": LABELS.view(2, 3), "reduction": "none", "ignore_index": 2},
        lambda x: F.cross_entropy(x, LABELS.view(2, 3), reduction="none", ignore_index=2),
    ),
    (
        "cross_entropy",
        {"x": (6, 5)},
        {"labels": LABELS, "weight": torch.arange(1.0, 6), "label_smoothing": 0.2, "ignore_index": 2},
        lambda x: F.cross_entropy(x, LABELS, torch.arange(1.0, 6).double(), ignore_index=2, label_smoothing=0.2),
    ),
    (
        "attention",
        dict(zip("qkv", QKV, strict=True)),
        {"is_causal": True},
        lambda *t: sdpa(*t, is_causal=True, enable_gqa=True),
    ),
    ("attention", dict(zip("qkv", QKV, strict=True)), {"attn_mask": MASK}, lambda *t: sdpa(*t, MASK, enable_gqa=True)),
    (
        "attention",
        {"q": (5, 8), "k": (7, 8), "v": (7, 6), "attn_mask": (5, 7)},
        {"scale": 0.5},
        lambda *t: sdpa(*t, scale=0.5),
    ),
    (
        "attention",
        dict(zip("qkv", QKV, strict=True)),
        {"kv_lengths": torch.tensor([7, 3])},
        lambda *t: sdpa(*t, torch.arange(7) < torch.tensor([7, 3]).view(2, 1, 1, 1), enable_gqa=True),
    ),
    (
        "attention",
        dict(zip("qkv", QKV, strict=True)) | {"alibi_slopes": (4,)},
        {"softcap": 2, "window": (3, 0), "align_end": True, "return_lse": True},
        capped,
    ),
    (
        "packed_attention",
        {"q": (5, 2, 8), "k": (7, 2, 8), "v": (7, 2, 4)},
        {"q_starts": torch.tensor([0, 2, 5]), "k_starts": torch.tensor([0, 4, 7])},
        packed,
    ),
    (
        "conv1d",
        {"x": (4, 9), "w": (6, 2, 3), "bias": (6,)},
        {"stride": 2, "padding": (1, 2), "groups": 2},
        lambda x, w, bias: F.conv1d(F.pad(x, (1, 2)), w, bias, 2, groups=2),
    ),
    (
        "conv2d",
        {"x": (2, 5, 6, 3), "w": (4, 3, 3, 3), "bias": (4,), "scale": (4,), "residual": (2, 5, 6, 4)},
        {"padding": "same", "channels_last": True, "activation": "relu"},
        lambda x, w, b, s, more: F.relu(F.conv2d(x.movedim(3, 1), w.movedim(3, 1), b, 1, 1).movedim(1, 3) * s + more),
    ),
    ("linear_swiglu", {"x": (3, 4), "w": (6, 4)}, {}, lambda x, w: F.silu(x @ w[:3].T) * (x @ w[3:].T)),
    ("masked_matmul", {"a": (5, 4), "b": (4, 7)}, {"mask": MASK}, lambda a, b: a @ b * MASK),
    ("add", {"a": (3, 4), "b": (4,)}, {"alpha": 2, "activation": "gelu"}, lambda a, b: F.gelu(a + 2 * b)),
]


def pulled_back(results, inputs):
    results = results if isinstance(results, tuple) else (results,)
    return torch.autograd.grad(
        results, inputs, [torch.arange(y.numel()).view(y.shape).cos().half().to(y.dtype) for y in results]
    )


@pytest.mark.parametrize(("target", "dtype"), [("cpu", torch.float32), ("sim", torch.float16)])
@pytest.mark.parametrize(("name", "shapes", "options", "reference"), CASES, ids=[case[0] for case in CASES])
def test_matches_pytorch(name, shapes, options, reference, target, dtype):
    random = torch.Generator().manual_seed(3)
    inputs = {key: torch.randn(shape, generator=random).to(dtype).requires_grad_() for key, shape in shapes.items()}
    exact = [tensor.detach().double().requires_grad_() for tensor in inputs.values()]
    found = pulled_back(getattr(kukri, name)(**inputs, **options, target=target), list(inputs.values()))
    for ours, wanted in zip(found, pulled_back(reference(*exact), exact), strict=True):
        # A few roundings, each of a sum's terms.
        tolerance = 8 * torch.finfo(dtype).eps * (1 + wanted.abs().sum() / max(wanted.numel(), 1) * 4).item()
        assert ours.dtype == dtype
        torch.testing.assert_close(ours.double(), wanted, rtol=0, atol=tolerance)


def test_a_tensor_that_is_passed_three_times():
    x = torch.linspace(-1, 1, 48).view(2, 3, 8).requires_grad_()
    torch.testing.assert_close(pulled_back(kukri.attention(x, x, x), x), pulled_back(sdpa(x, x, x), x))


def test_second_derivatives_and_a_result_changed_in_place():
    def curvature(linear):
        x, w = torch.linspace(-1, 1, 12).view(3, 4).requires_grad_(), torch.linspace(0, 1, 8).view(2, 4)
        (slope,) = torch.autograd.grad(linear(x, w).mul_(2).sum(), x, create_graph=True)
        return pulled_back(slope, x)

    ours, theirs = (lambda x, w: kukri.linear(x, w, activation="tanh")), (lambda x, w: F.linear(x, w).tanh().clone())
    torch.testing.assert_close(curvature(ours), curvature(theirs))


def test_the_backward_products_run_on_the_target():
    x = torch.ones(4, 4, requires_grad=True)
    with kukri.profile() as profile:
        kukri.linear(x, x, target="sim").sum().backward()
    assert [kernel.name for kernel in profile.kernels] == ["linear", "matmul", "matmul"]


def test_a_quantised_operator_has_none():
    y = kukri.quant_matmul(torch.ones(2, 32, requires_grad=True), *kukri.quantize_weights(torch.ones(3, 32)))
    with pytest.raises(NotImplementedError, match="quant_matmul is quantised, and has no gradient"):
        y.sum().backward()
