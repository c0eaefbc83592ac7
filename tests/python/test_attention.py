"""The attention operators against PyTorch in float64."""

import inspect

import numpy as np
import pytest
import torch
import torch.nn.functional as F

import kukri

targets = pytest.mark.parametrize("target", ["cpu", "sim"])
every_type = pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32])


def normal(*shape, dtype=torch.float32, seed=0):
    return torch.randn(shape, generator=torch.Generator().manual_seed(seed + sum(shape))).to(dtype)


def tensors(batch=2, heads=4, kv_heads=2, queries=37, keys=150, dim=24, dtype=torch.float32):
    return [normal(batch, heads, queries, dim, dtype=dtype)] + [
        normal(batch, kv_heads, keys, dim, dtype=dtype, seed=seed) for seed in (1, 2)
    ]


def exact(q, k, v, mask=None, **options):
    mask = mask if mask is None or mask.dtype == torch.bool else mask.double()
    return F.scaled_dot_product_attention(q.double(), k.double(), v.double(), mask, enable_gqa=q.dim() > 2, **options)


def assert_close(result, expected):
    """The weights and the result are each rounded once, and the scores are sums in float32."""
    tolerance = 2 * torch.finfo(result.dtype).eps + 2**-19
    torch.testing.assert_close(result.double(), expected, rtol=tolerance, atol=tolerance)


def distances(queries, keys):
    """From each query's position, counted from the end, to each key."""
    return torch.arange(keys) - torch.arange(keys - queries, keys)[:, None]


@targets
@every_type
@pytest.mark.parametrize("is_causal", [False, True])
@pytest.mark.parametrize(("queries", "keys", "dim"), [(300, 300, 64), (1, 2000, 128), (70, 515, 256)])
def test_error_is_at_most_twice_pytorchs(queries, keys, dim, is_causal, dtype, target):
    q, k, v = tensors(2, 4, 4, queries, keys, dim, dtype)
    wanted = exact(q, k, v, is_causal=is_causal)
    ours = kukri.attention(q, k, v, None, is_causal, target=target) - wanted
    theirs = F.scaled_dot_product_attention(q, k, v, is_causal=is_causal) - wanted
    assert ours.norm() <= 2 * theirs.norm()


@targets
@pytest.mark.parametrize("shape", [(150,), (37, 150), (2, 1, 1, 150), (4, 37, 150), (2, 4, 37, 150)])
def test_masks_broadcast(shape, target):
    q, k, v = tensors(dtype=torch.float16)
    added = normal(*shape)
    seen = added > -0.3
    bits = np.packbits(seen.numpy(), axis=-1, bitorder="little")
    for given, meant in (
        (seen, seen),
        (bits, seen),
        (added, added),
        (added.half(), added.half()),
        (seen.expand(2, 4, 37, 150), seen),
    ):
        assert_close(kukri.attention(q, k, v, given, target=target), exact(q, k, v, meant.expand(2, 4, 37, 150)))


@targets
def test_a_row_that_sees_nothing_is_zero(target):
    q, k, v = tensors()
    seen = (torch.arange(37) % 2 == 0)[:, None].repeat(1, 150)
    for mask in (seen, torch.where(seen, 0, -torch.inf)):
        out, lse = kukri.attention(q, k, v, mask, return_lse=True, target=target)
        assert (out[:, :, 1::2] == 0).all()
        assert (lse[:, :, 1::2] == -torch.inf).all()
        assert_close(out[:, :, ::2], exact(q, k, v)[:, :, ::2])


@targets
def test_windows_and_lengths(target):
    q, k, v = tensors()
    ahead = distances(37, 150)
    assert_close(kukri.attention(q, k, v, is_causal=True, align_end=True, target=target), exact(q, k, v, ahead <= 0))
    assert_close(
        kukri.attention(q, k, v, window=(20, 3), align_end=True, scale=0.3, target=target),
        exact(q, k, v, (ahead >= -20) & (ahead <= 3), scale=0.3),
    )
    lengths = torch.tensor([150, 9])
    assert_close(
        kukri.attention(q, k, v, kv_lengths=lengths, target=target),
        exact(q, k, v, torch.arange(150) < lengths.view(2, 1, 1, 1)),
    )


@targets
@pytest.mark.parametrize(("softcap", "alibi"), [(0, False), (1.5, False), (0, True), (1.5, True)])
def test_changed_scores_and_their_log_sum_exp(softcap, alibi, target):
    q, k, v = tensors(kv_heads=4)
    slopes = 2.0 ** -torch.arange(2, 6) if alibi else None
    scores = q.double() @ k.double().mT / 24**0.5
    scores = softcap * torch.tanh(scores / softcap) if softcap else scores
    scores = scores - slopes.view(4, 1, 1) * distances(37, 150).abs() if alibi else scores
    out, lse = kukri.attention(
        q, k, v, softcap=softcap, alibi_slopes=slopes, align_end=True, return_lse=True, target=target
    )
    assert_close(out, scores.softmax(-1) @ v.double())
    assert_close(lse, scores.logsumexp(-1))


@targets
def test_any_rank_and_strides(target):
    q, k, v = normal(2, 50, 3, 4, 16).permute(2, 0, 3, 1, 4)
    five = normal(3, 2, 2, 20, 8).transpose(0, 1)
    cases = [
        (q, k, v),
        (q[0], k[0], v[0]),
        (q[0, 0], k[0, 0], v[0, 0, :, :5]),
        (q, k[:1], v[:1]),
        (q[..., ::2], k[..., ::2], v.mT.contiguous().mT),
        (q, k[:, :1].expand_as(k), v),
        (five, five, five),
    ]
    for case in cases:
        assert_close(kukri.attention(*case, target=target), exact(*case))
    backwards = kukri.attention(q.numpy()[:, ::-1], k.numpy()[:, ::-1, ::-1], v.numpy()[:, ::-1, ::-1], target=target)
    assert_close(torch.from_numpy(backwards).flip(1), exact(q, k, v))


@targets
@pytest.mark.parametrize("empty", ["batch", "queries", "keys"])
def test_empty(empty, target):
    q, k, v = tensors(**{empty: 0})
    torch.testing.assert_close(kukri.attention(q, k, v, target=target), torch.zeros_like(q))


@targets
def test_an_empty_cache_may_have_any_strides(target):
    q, cache = normal(2, 2, 3, 8), torch.empty(0, 8, 1, 16).transpose(1, 3)
    table, lengths = torch.zeros(2, 0, dtype=torch.int32), torch.zeros(2, dtype=torch.int32)
    assert kukri.paged_attention(q, cache, cache, table, lengths, target=target).eq(0).all()


@targets
@every_type
def test_packed_sequences(dtype, target):
    q_starts, k_starts = np.array([0, 70, 70, 71, 300]), np.array([0, 70, 80, 280, 600], np.int32)
    q, k, v = normal(300, 4, 40, dtype=dtype), normal(600, 2, 40, dtype=dtype), normal(600, 2, 24, dtype=dtype)
    out = kukri.packed_attention(q, k, v, q_starts, k_starts, is_causal=True, align_end=True, target=target)
    for i in (0, 2, 3):
        rows, keys = slice(*q_starts[i : i + 2]), slice(*k_starts[i : i + 2])
        parts = [x.transpose(0, 1) for x in (q[rows], k[keys], v[keys])]
        assert_close(out[rows].transpose(0, 1), exact(*parts, distances(len(q[rows]), len(k[keys])) <= 0))


TABLE, LENGTHS = torch.tensor([[5, 0, 3, 7], [2, 6, -1, -1]]), torch.tensor([190, 49])


def gathered(cache, sequence):
    return cache[TABLE[sequence]].flatten(0, 1)[: LENGTHS[sequence]].transpose(0, 1)


@targets
@every_type
def test_paged_caches(dtype, target):
    q, (k, v) = normal(2, 8, 3, 32, dtype=dtype), normal(2, 8, 48, 2, 32, dtype=dtype)
    out = kukri.paged_attention(q, k, v, TABLE, LENGTHS, is_causal=True, target=target)
    packed = kukri.paged_attention(
        q.transpose(1, 2).flatten(0, 1)[:4], k, v, TABLE, LENGTHS, np.array([0, 3, 4]), target=target
    )
    for i in range(2):
        assert_close(out[i], exact(q[i], gathered(k, i), gathered(v, i), distances(3, int(LENGTHS[i])) <= 0))
    assert_close(packed[3], exact(q[1, :, :1], gathered(k, 1), gathered(v, 1))[:, 0])


@targets
def test_latent_cache(target):
    q, cache = normal(2, 16, 1, 576, dtype=torch.bfloat16), normal(8, 48, 576, dtype=torch.bfloat16)
    out = kukri.mla_attention(q, cache, TABLE, LENGTHS, scale=0.05, target=target)
    for i in range(2):
        k = gathered(cache[:, :, None], i)
        assert_close(out[i], exact(q[i], k, k[..., :512], scale=0.05))


def test_a_cache_beyond_two_to_the_31_elements():
    cache = np.zeros((2**14 + 2, 128, 8, 128), np.float16)  # only the pages that are touched take memory
    table = np.array([[2**14 + 1, 3, 2**14]])
    rows = normal(3, 128, 8, 128, dtype=torch.float16)
    cache[table[0]] = rows.numpy()
    q, k = normal(8, 1, 128, dtype=torch.float16), rows.flatten(0, 1).transpose(0, 1)
    assert_close(kukri.paged_attention(q[None], cache, cache, table, np.array([384]))[0], exact(q, k, k))


def test_the_signature_is_pytorchs():
    first = list(inspect.signature(kukri.attention).parameters.values())[3:6]
    assert [(p.name, p.default) for p in first] == [("attn_mask", None), ("is_causal", False), ("scale", None)]


Q, K, V = tensors()
PACKED, CACHE, STARTS = normal(10, 4, 24), normal(8, 48, 2, 24), np.array([0, 4, 10])


@targets
@pytest.mark.parametrize(
    ("name", "args", "options", "message"),
    [
        ("attention", (Q[:, :3], K, V), {}, "3 heads, which 2 KV heads do not divide"),
        ("attention", (Q, K[..., :8], V), {}, "last dimensions must be equal"),
        ("attention", (Q, K, V[:, :, :9]), {}, "only their last dimensions may differ"),
        ("attention", (Q[:1], K, V), {}, "dimensions before the heads"),
        ("attention", (Q[0, 0, 0], K, V), {}, r"q has shape \(24,\)"),
        ("attention", (Q, K, V[..., :0]), {}, "head size is 24 for keys and 0 for values"),
        ("attention", (Q, K, V, normal(37, 149)), {}, "last dimension must be 150"),
        ("attention", (Q, K, V, normal(36, 150)), {}, "does not broadcast"),
        ("attention", (Q, K, V), {"kv_lengths": np.array([1, 151])}, r"kv_lengths\[1\] is 151"),
        ("attention", (Q, K, V), {"kv_lengths": np.array([2**32, 1])}, r"kv_lengths\[0\] is 4294967296"),
        ("attention", (Q, K, V), {"alibi_slopes": normal(3)}, "alibi_slopes has shape"),
        ("attention", (Q, K, V), {"window": 5}, r"must be \(before, after\)"),
        ("attention", (Q, K, V), {"softcap": -1}, "softcap is -1"),
        ("attention", (Q, K, V), {"scale": 1e300}, "must be finite"),
        ("packed_attention", (PACKED, PACKED, PACKED, STARTS + 1, STARTS), {}, "q_starts begins with 1"),
        ("packed_attention", (PACKED, PACKED, PACKED, STARTS, np.array([0, 11, 10])), {}, r"k_starts\[2\] is 10"),
        ("packed_attention", (PACKED[:9], PACKED, PACKED, STARTS, STARTS), {}, "ends with 10, but q has 9 tokens"),
        ("packed_attention", (PACKED, PACKED, PACKED, STARTS, STARTS[:2]), {}, "k_starts has shape"),
        (
            "paged_attention",
            (Q, CACHE[:7], CACHE[:7], TABLE, LENGTHS),
            {},
            r"page_table\[0, 3\] is 7, and the cache has 7",
        ),
        ("paged_attention", (Q, CACHE, CACHE, TABLE, LENGTHS + 3), {}, r"kv_lengths\[0\] is 193"),
        ("paged_attention", (Q, CACHE, CACHE, TABLE[:1], LENGTHS), {}, "a row for each of the 2 sequences"),
        ("mla_attention", (Q, CACHE[:, :, 0], TABLE, LENGTHS), {}, "value_dim is 512"),
    ],
)
def test_mistakes_are_named(name, args, options, message, target):
    with pytest.raises(ValueError, match=message):
        getattr(kukri, name)(*args, **options, target=target)
