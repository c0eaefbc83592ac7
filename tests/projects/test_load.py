"""A project's operator under the commands that take the catalogue's."""

import json
import shutil
import subprocess

import numpy as np
import pytest


@pytest.fixture
def library(ok, generated):
    ok("build", generated("matmul"))
    return generated("matmul") / "build/libmy_matmul.so"


@pytest.mark.parametrize("target", ["cpu", "sim"])
def test_op_by_library_and_by_name(ok, library, tmp_path, target):
    random = np.random.default_rng(1)
    a, b, bias = (random.uniform(-1, 1, shape).astype(np.float32) for shape in [(70, 45), (90, 45), 90])
    for name, array in {"a": np.asfortranarray(a), "b": b, "bias": bias}.items():
        np.save(tmp_path / name, array)
    sums = a.astype(np.float64) @ b.T + bias
    for named in [[library], ["my_matmul", "--load", library]]:
        ok("op", *named, "a.npy", "b.npy", "bias.npy", "-o", "c.npy", "--transpose-b", "--beta=3", "--target", target)
        np.testing.assert_allclose(np.load(tmp_path / "c.npy"), sums / (1 + np.exp(-3 * sums)), atol=45 * 2.0**-21)
        (tmp_path / "c.npy").unlink()


def test_profile(ok, library, tmp_path):
    ok("profile", library, "--shape", "256x256x256", "--json", "profile.json", "--timing-only")
    (kernel,) = json.loads((tmp_path / "profile.json").read_text())["kernels"]
    assert kernel["name"] == "my_matmul" and kernel["time_us"] > 0


def test_later_calls_use_what_was_tuned(ok, library):
    case = [library, "--shape", "300x500x260", "--dtype", "fp16", "--target", "sim"]
    assert "from the tuning cache" not in ok("bench", *case, "--seconds", "0", "--explain")
    assert "using Tuned = Gemm<" in ok("tune", *case, "--seconds", "1")
    assert "from the tuning cache" in ok("bench", *case, "--seconds", "0", "--explain")


def test_its_own_checks_reach_the_user(refused, library, tmp_path):
    np.save(tmp_path / "x.npy", np.ones((4, 4), np.float16))
    assert "my_matmul: bias has shape (4, 4)" in refused("op", library, "x.npy", "x.npy", "x.npy", "-o", "y.npy")


def test_a_duplicate_name(refused, library, tmp_path):
    twin = shutil.copy(library, tmp_path / "twin.so")
    reason = refused("op", "--load", library, "--load", twin)
    assert "duplicate" in reason and "'my_matmul'" in reason


def test_an_unknown_tiling_key(cli, generated, edited):
    project = edited(generated("elementwise"), ("op_host/my_elementwise.asc", "return Float", "return 7 + Float"))
    result = cli("test", project, "--dtype", "fp16")
    assert result.returncode == 1
    assert "the host chose the tiling key 7, which is unknown; the kernel takes 0, 1 or 2" in result.stdout


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("int kukri_library[16] = {99};", "it has ABI version 99, and this Kukri has 1"),
        ("int other;", "it is not a library of operators"),
    ],
)
def test_a_foreign_library(refused, tmp_path, source, reason):
    subprocess.run(["clang", "-shared", "-xc", "-", "-o", tmp_path / "other.so"], input=source, text=True, check=True)
    assert reason in refused("test", "other.so")


def test_a_damaged_library(refused, library, tmp_path):
    (tmp_path / "short.so").write_bytes(library.read_bytes()[:20000])
    (tmp_path / "text.so").write_text("not a library")
    assert "truncated" in refused("test", "short.so")
    assert "cannot load text.so" in refused("test", "text.so")
    assert "it is not a file" in refused("test", "missing.so")
