"""Built libraries under MindSpore's ops.Custom. `make test-mindspore` runs this."""

import subprocess
import sys

import mindspore
import numpy as np
import pytest
from mindspore import Tensor, ops

import kukri.mindspore

X, W = (np.random.default_rng(n).integers(-4, 5, (n, 40)).astype(np.float32) for n in (30, 20))
targets = pytest.mark.parametrize("target", ["cpu", "sim"])


@pytest.fixture(params=[mindspore.PYNATIVE_MODE, mindspore.GRAPH_MODE], autouse=True)
def mode(request):
    mindspore.set_context(mode=request.param)


@pytest.fixture
def project(session_directory):
    if not (session_directory / "scaled").exists():
        for command in (["new", "scaled", "--kind", "elementwise"], ["build", "scaled"]):
            subprocess.run([sys.executable, "-m", "kukri", *command], cwd=session_directory, check=True)
    return session_directory / "scaled"


@targets
@pytest.mark.parametrize("dtype", [np.float32, np.float16])
def test_the_catalogue(dtype, target):
    x, w, more = Tensor(X.astype(dtype)), Tensor(W.astype(dtype)), Tensor(X[:, :20].astype(dtype))
    cell = kukri.mindspore.Operator(
        "linear", x, w, None, "relu", residual=more, return_preactivation=True, target=target
    )
    y, sums = cell(x, w, more)
    np.testing.assert_array_equal(sums.asnumpy(), X @ W.T)
    np.testing.assert_array_equal(y.asnumpy(), np.maximum(X @ W.T, 0) + X[:, :20])


@targets
def test_a_project(project, target):
    kukri.load(project)
    cell = kukri.mindspore.Operator("scaled", Tensor(X), alpha=3, target=target)
    for x in (X, W):
        np.testing.assert_array_equal(cell(Tensor(x)).asnumpy(), 3 * x)


def test_a_library_with_mindspore_alone(project):
    scaled = ops.Custom(f"{project}/build/libscaled.so:scaled_aot", lambda x: x, lambda x: x, "aot")
    np.testing.assert_array_equal(scaled(Tensor(X)).asnumpy(), 2 * X)


def test_mistakes_are_named(capfd):
    with pytest.raises(ValueError, match="do not match"):
        kukri.mindspore.Operator("matmul", Tensor(X), Tensor(W))
    with pytest.raises(TypeError, match="x is a ndarray"):
        kukri.mindspore.Operator("relu", X)
    with pytest.raises(RuntimeError):
        kukri.mindspore.Operator("relu", Tensor(X), target="gpu")(Tensor(X)).asnumpy()
    assert "no target 'gpu'" in capfd.readouterr().err
