"""kukri.load, and the checker and profiler on what it loads."""

import html
import inspect
import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import torch

import kukri
import kukri.torch

HERE = Path(__file__).parent
X = np.arange(64, dtype=np.float32)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    directory = tmp_path_factory.mktemp("loading")
    subprocess.run([sys.executable, "-m", "kukri", "new", "scaled", "--kind", "elementwise"], cwd=directory, check=True)
    return directory / "scaled"


@pytest.fixture
def faulty(session_directory):
    directory = session_directory / "faulty"
    return kukri.load(directory if directory.exists() else shutil.copytree(HERE / "faulty", directory))


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore:.*not a leaf Tensor")
def test_a_project_in_numpy_and_pytorch(project):
    scaled = kukri.load(project)
    assert kukri.load(project / "build/libscaled.so") is scaled and "scaled" in kukri.operators()
    for function in (scaled, scaled.scaled, kukri.scaled):
        np.testing.assert_array_equal(function(X[::2], alpha=3, target="sim"), 3 * X[::2])

    x = torch.from_numpy(X).requires_grad_()
    with pytest.raises(NotImplementedError, match="differentiate_as"):
        scaled(x).sum().backward()
    kukri.torch.differentiate_as(kukri.scaled, lambda x, alpha: x * alpha)
    torch.library.opcheck(torch.ops.kukri.scaled, (x,), {"alpha": 3.0})
    y = torch.compile(lambda x: kukri.scaled(x, alpha=3), fullgraph=True, backend="aot_eager")(x)
    assert torch.autograd.grad(y.sum(), x)[0].tolist() == [3] * 64


def test_loading_again_picks_up_a_change(project):
    kukri.load(project)
    tile = project / "op_kernel/tiles/times.h"
    tile.write_text(tile.read_text().replace("Mul(", "Add("))
    for target in ("cpu", "sim"):
        np.testing.assert_array_equal(kukri.load(project)(X, target=target), X + 2)
    assert torch.ops.kukri.scaled(torch.ones(1)).item() == 3
    tile.write_text(tile.read_text().replace("Add(", "Ad("))
    with pytest.raises(kukri.BuildError, match=r"tiles/times.h:\d+:\d+: error"):
        kukri.load(project)


def test_what_cannot_be_loaded(tmp_path):
    (tmp_path / "notes.so").write_text("text")
    with pytest.raises(ValueError, match="cannot load"):
        kukri.load(tmp_path / "notes.so")
    with pytest.raises(ValueError, match="neither a directory nor a file"):
        kukri.load(tmp_path / "missing")
    with pytest.raises(kukri.BuildError, match="not an operator project"):
        kukri.load(tmp_path)
    with pytest.raises(TypeError, match="path is a int"):
        kukri.load(3)


def test_names_that_python_has_a_use_for(faulty):
    assert str(inspect.signature(faulty.faulty)) == "(target_, *, lambda_=0, target='sim', chip=None)"
    with kukri.check():
        np.testing.assert_array_equal(faulty(target_=X), X)


def test_bounds_are_a_tensors_own_inside_a_pool(faulty):
    pool = torch.zeros(4096)
    with pytest.raises(kukri.CheckError, match=r"faulty.asc:\d+: error: bounds: ") as raised, kukri.check():
        faulty(pool[1024:1088], lambda_=1)
    assert "256 bytes" in raised.value.findings[0]


def test_a_race_in_another_thread(faulty):
    with kukri.check(auto_sync=False), ThreadPoolExecutor(1) as pool:
        with pytest.raises(kukri.CheckError, match=r"faulty.asc:\d+: error: race: "):
            pool.submit(faulty, X, lambda_=2).result()
        np.testing.assert_array_equal(faulty(X), X)


INTERRUPTED = """
import os, signal, sys, threading, numpy as np, kukri
faulty, x = kukri.load(sys.argv[1]), np.ones((16384, 8192), np.float16)
signal.signal(signal.SIGINT, signal.default_int_handler)
for endless in (lambda: faulty(np.ones(64, np.float32), lambda_=3), lambda: kukri.linear(x, x, target="sim")):
    threading.Timer(1, os.kill, [os.getpid(), signal.SIGINT]).start()
    try:
        with kukri.profile():
            endless()
    except KeyboardInterrupt:
        print(kukri.matmul(x[0, :5], x[0, :5], target="sim"))
"""


def test_ctrl_c_stops_a_simulation_and_the_next_one_works(faulty):
    result = subprocess.run(
        [sys.executable, "-c", INTERRUPTED, faulty.path], capture_output=True, text=True, timeout=120
    )
    assert (result.stdout, result.stderr) == ("5.0\n5.0\n", "")


def test_profiles_nest_and_show_in_a_notebook(tmp_path):
    x = np.ones((256, 256), np.float16)
    with kukri.profile() as outer:
        kukri.relu(x, target="sim")
        with kukri.profile() as inner:
            kukri.matmul(x, x, target="sim", chip="910B3")
            kukri.matmul(x, x)
    assert [(kernel.name, kernel.chip) for kernel in outer.kernels] == [("relu", "910B1"), ("matmul", "910B3")]
    assert (
        0 < inner.kernels[0].pipes["cube.M"] < inner.time_us == pytest.approx(outer.time_us - outer.kernels[0].time_us)
    )
    assert "modelled" in str(outer) and '"spans"' in html.unescape(outer._repr_html_())
    outer.save(tmp_path / "profile.json")
    assert [k["name"] for k in json.loads((tmp_path / "profile.json").read_text())["kernels"]] == ["relu", "matmul"]
    with pytest.raises(ValueError, match="html, json or trace"):
        outer.save(tmp_path / "profile.txt")
    assert [file.name for file in tmp_path.iterdir()] == ["profile.json"]
