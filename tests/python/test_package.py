"""Arrays as callers really pass them, and their mistakes."""

import inspect
import multiprocessing
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

import numpy as np
import pytest
import torch

import kukri

ROOT = Path(__file__).parent.parent.parent
WHOLE = np.random.default_rng(2).integers(-4, 5, (90, 120)).astype(np.float32)  # products of these are exact
ONES = np.ones((3, 3), np.float32)
targets = pytest.mark.parametrize("target", ["cpu", "sim"])

VIEWS = {
    "part": lambda x: x[3:33, 5:35],
    "transposed part": lambda x: x.T[3:33, 5:35],
    "stepped": lambda x: x[::3, ::4],
    "reversed": lambda x: x[29::-1, 29::-1],
    "broadcast": lambda x: np.broadcast_to(x[0, :30], (30, 30)),
    "overlapping": lambda x: np.lib.stride_tricks.sliding_window_view(x[0, :59], 30),
    "big-endian": lambda x: x[:30, :30].astype(">f4"),
    "unaligned": lambda x: np.frombuffer(b"\0" + x[:30, :30].tobytes(), np.float32, offset=1).reshape(30, 30),
}


@targets
@pytest.mark.parametrize("view", VIEWS)
def test_any_strides(view, target):
    x = VIEWS[view](WHOLE)
    np.testing.assert_array_equal(kukri.matmul(x, x, x[:, 0], target=target), x @ x + x[:, 0])
    np.testing.assert_array_equal(kukri.matmul(x, x[:, 1], target=target), x @ x[:, 1])
    np.testing.assert_array_equal(kukri.matmul(x[:, :1], x[:1], target=target), x[:, :1] @ x[:1])


@targets
def test_permuted_batches(target):
    x = torch.from_numpy(WHOLE)
    for a in (x[None].permute(0, 2, 1), x.reshape(4, 30, 90).permute(1, 0, 2)):
        assert torch.equal(kukri.matmul(a, x, target=target), a @ x)
    heads = x.reshape(2, 45, 3, 40).transpose(1, 2)
    for b in (heads.mT, heads[:1].mT.expand(2, -1, -1, -1), heads[:, :1].mT, heads.mT.flip(0)):
        assert torch.equal(kukri.matmul(heads, b, target=target), heads @ b)
    backwards = WHOLE.reshape(3, 30, 120)[::-1]
    np.testing.assert_array_equal(kukri.matmul(backwards, backwards.mT, target=target), backwards @ backwards.mT)


@targets
@pytest.mark.parametrize("dtype", ["float32", "fp32", np.float32, np.dtype("float32"), torch.float32])
def test_output_in_the_accumulators_type(dtype, target):
    a = np.full((1, 2049), 1, np.float16)
    result = kukri.matmul(a, b=a, transpose_b=True, out_dtype=dtype, target=target)
    assert (result.dtype, result.item()) == (np.float32, 2049)


@pytest.mark.parametrize(
    ("args", "kwargs", "error", "message"),
    [
        ((ONES, ONES[:2]), {}, ValueError, r"\(3, 3\) and \(2, 3\)"),
        ((ONES, ONES, ONES[0, :2]), {}, ValueError, r"bias has shape \(2,\)"),
        ((np.stack([ONES] * 2), np.stack([ONES] * 3)), {}, ValueError, "batches do not broadcast"),
        ((ONES[0, 0, ...], ONES), {}, ValueError, "a is a scalar"),
        ((ONES, np.ones((3, 3))), {}, TypeError, r"b is float64.*astype\(np.float32\)"),
        ((ONES, ONES.astype(np.float16)), {}, TypeError, "b is float16; since a is float32, it must be float32"),
        ((ONES.astype(np.int32), ONES), {}, TypeError, "a is int32"),
        ((ONES, ONES.astype(object)), {}, TypeError, "b is object"),
        ((ONES, [[1.0]]), {}, TypeError, "b is a list"),
        ((ONES, np.ma.array(ONES)), {}, TypeError, "b is a masked array"),
        ((ONES,), {}, TypeError, "missing its input b"),
        ((ONES, ONES), {"alpha": 2}, TypeError, "alpha"),
        ((ONES, ONES), {"transpose_a": "yes"}, TypeError, "transpose_a must be true or false"),
        ((ONES, ONES), {"out_dtype": "int8"}, TypeError, "output c is int8"),
        ((ONES, ONES), {"target": "gpu"}, ValueError, "no target 'gpu'"),
        ((ONES, ONES), {"target": "npu"}, ValueError, "CANN"),
        ((ONES, ONES), {"target": "sim", "chip": "310"}, ValueError, "910B1"),
        ((ONES, ONES), {"transpose_a": 2**70}, ValueError, "transpose_a does not fit 64 bits"),
        ((ONES, ONES), {"transpose_a": [1.5]}, TypeError, "transpose_a is a list of something other than integers"),
        ((ONES, ONES), {"a": ONES}, TypeError, "multiple values for argument 'a'"),
        ((ONES,) * 4, {}, TypeError, "too many positional arguments; it takes a, b, bias"),
        ((torch.eye(3).to_sparse(), ONES), {}, TypeError, "a is not a dense tensor"),
        ((torch.eye(3).double(), ONES), {}, TypeError, "a is float64"),
        ((torch.ones(3, 3, device="meta"), ONES), {}, ValueError, "a is on device meta"),
        ((torch._efficientzerotensor(3, 3), ONES), {}, ValueError, "no memory"),
        ((np.ones((10**7, 1), np.float32), np.ones((1, 10**7), np.float32)), {}, MemoryError, "GiB are available"),
    ],
)
def test_mistakes_are_named(args, kwargs, error, message):
    with pytest.raises(error, match=message):
        kukri.matmul(*args, **kwargs)


def test_a_view_of_a_freed_storage():
    view = torch.ones(100, 100)[5:]
    view.untyped_storage().resize_(0)
    with pytest.raises(ValueError, match="x has a shape, but no memory"):
        kukri.relu(view)


def test_the_signature_comes_from_the_registry():
    assert str(inspect.signature(kukri.matmul)).startswith("(a, b, bias=None, *, transpose_a=False")


def test_the_stubs_come_from_the_registry():
    written = subprocess.run([sys.executable, ROOT / "tools/python_stubs.py"], capture_output=True, text=True).stdout
    assert written == (Path(kukri.__file__).parent / "_catalogue.pyi").read_text()


def test_a_remembered_plan_is_for_that_call_alone():
    x = WHOLE[:30, :30].copy()
    for a in (x, x.T, x[::-1], x.astype(np.float16), torch.from_numpy(x)) * 2:
        for flipped in (False, True):
            np.testing.assert_array_equal(kukri.matmul(a, a, transpose_b=flipped), a @ (a.T if flipped else a))


def test_nothing_that_is_passed_crashes():
    random = Random(5)
    arrays = [ONES, ONES[0], ONES[:0], ONES[None, None], ONES[0, 0], ONES.astype(np.int8), np.array([3, -1, 2**40])]
    arrays += [np.broadcast_to(ONES[0, 0], (2**31, 2**29)), np.ones((1,) * 30, np.float32), np.empty((0, 2**60), "f4")]
    arrays += [torch.ones(3, 3), torch.ones(3, 3, dtype=torch.complex64), kukri.pack(ONES), kukri.Packed(None), None]
    others = [
        0,
        -1,
        3,
        2**31,
        2**63 - 1,
        -(2**63),
        1e300,
        np.nan,
        True,
        "",
        "\0\ud800",
        "relu",
        (),
        (0, -1),
        object(),
        int,
    ]
    refused = 0
    for name in kukri._catalogue.__all__ * 150:
        op = kukri._functions.OPERATORS[name]
        named = {
            key: random.choice(arrays) for key, spec in op.inputs.items() if not spec.optional or random.random() < 0.2
        }
        named |= {key: random.choice(others) for key in op.attributes if random.random() < 0.2}
        try:
            op.function(**named)
        except (TypeError, ValueError, MemoryError):
            refused += 1
    assert 0 < refused < 150 * len(kukri._catalogue.__all__)


@targets
def test_other_threads_run_meanwhile(target):
    x, interval = np.ones((1024, 1024), np.float32), sys.getswitchinterval()
    sys.setswitchinterval(1000)  # so that only a call can give up the GIL
    try:
        with ThreadPoolExecutor(1) as pool:
            assert not pool.submit(kukri.matmul, x, x, target=target).done()
    finally:
        sys.setswitchinterval(interval)


ONE_POOL = """
import os, {first}, kukri, torch
torch.set_num_threads(2)
x = torch.ones(900, 900) + 1
before = len(os.listdir("/proc/self/task"))
kukri.matmul(x, x)
assert len(os.listdir("/proc/self/task")) == before and kukri.get_num_threads() == 2
torch.set_num_threads(1)
assert kukri.get_num_threads() == 1
"""


@pytest.mark.parametrize("first", ["kukri", "torch"])
def test_it_shares_pytorchs_threads(first):
    subprocess.run([sys.executable, "-c", ONE_POOL.format(first=first)], check=True)


def test_thread_limit():
    kukri.set_num_threads(3)
    assert kukri.get_num_threads() == 3
    kukri.set_num_threads(0)
    with pytest.raises(ValueError, match="-1"):
        kukri.set_num_threads(-1)


def is_right(target):
    x = np.tile(WHOLE, (4, 1))
    return np.array_equal(kukri.matmul(x, x.T, target=target), np.einsum("ik,jk", x, x))


@targets
def test_concurrent_callers(target):
    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(is_right, [target] * 16))


@targets
@pytest.mark.filterwarnings("ignore:.*fork")
def test_after_fork(target):
    assert is_right(target)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(is_right, [target]).get(timeout=60)
