"""One source on each generation: the catalogue's support, projects, default tiles and the self-test."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

import kukri

ROOT = Path(__file__).parent.parent.parent
RANDOM = np.random.default_rng(0)


def test_the_support_matrix_comes_from_the_registry(cli):
    assert cli("chips", "--support").stdout in (ROOT / "docs/chips.md").read_text()


@pytest.mark.parametrize("chip", ["950", "910"])
def test_all_that_a_chip_claims_runs_under_the_checker(cli, tmp_path, chip):
    result = cli("selftest", "--chip", chip)
    assert result.returncode == 0, result.stdout + result.stderr
    report = (tmp_path / "kukri-selftest.txt").read_text()
    assert report.startswith("kukri-selftest 1\n")
    column = {"950": 4, "910": 5}[chip]
    rows = [line.split("|") for line in cli("chips", "--support").stdout.splitlines()[2:]]
    claimed = {name.strip() for row in rows if row[column].strip() != "-" for name in row[1].split(",")}
    assert set(re.findall(r"^  (\w+) +ok$", report, re.MULTILINE)) == claimed
    errors = [abs(float(error)) for error in re.findall(r"([-+][\d.]+)%$", report, re.MULTILINE)]
    assert (len(errors) == 5 and max(errors) < 10) if chip == "950" else "uncalibrated" in report


@pytest.mark.parametrize(
    ("name", "dtype", "chip", "error", "message"),
    [
        ("matmul", "float32", "910", TypeError, "a is float32; on the 910, it must be float16 or int8"),
        ("quant_matmul", "uint8", "950", TypeError, "x is uint8; on the 950"),
        ("mse_loss", "float16", "910", ValueError, "the 910 lacks what mse_loss needs"),
        ("fp8_matmul", "uint8", "910B3", ValueError, "the 910B3 lacks what fp8_matmul needs"),
    ],
)
def test_what_a_chip_lacks_is_named(name, dtype, chip, error, message):
    x = np.ones((16, 16), dtype)
    with pytest.raises(error, match=message):
        getattr(kukri, name)(x, x, target="sim", chip=chip)


def test_the_910_stores_rows_of_any_length():
    """It stores only whole blocks of 32 bytes, and no two cores may share one."""
    for m, n, k in [(1, 1, 1), (70, 3, 20), (300, 17, 33), (520, 259, 40), (3, 1027, 200)]:
        x, w, bias = (RANDOM.integers(-3, 4, shape).astype(np.float16) for shape in ((m, k), (n, k), n))
        exact = x.astype(int) @ w.T.astype(int)
        on = {"target": "sim", "chip": "910"}
        np.testing.assert_array_equal(kukri.linear(x, w, bias, "relu", **on), np.maximum(exact + bias, 0))
        np.testing.assert_array_equal(kukri.matmul(x.astype(np.int8), w.astype(np.int8).T.copy(), **on), exact)
        np.testing.assert_array_equal(kukri.add(exact.astype(np.float16), bias, **on), exact + bias)
        np.testing.assert_array_equal(kukri.mul(x[:, ::-2], x[:, :1], **on), x[:, ::-2] * x[:, :1])


def test_each_chip_has_its_own_tiles_and_cores(cli):
    def choice(chip):
        return cli(
            "bench",
            "--shape=2048x2048x64",
            "--dtype=fp16",
            "--seconds=0",
            "--target=sim",
            "--explain",
            f"--chip={chip}",
        )

    assert "of 20 cube cores" in choice("910B4").stdout
    assert re.search(r"Ascend950|of 32 cube cores", choice("950").stdout)
    assert "910 (uncalibrated)" in choice("910").stdout


def test_fp16_gemm_is_modelled_near_the_950s_peak(cli, tmp_path):
    result = cli("profile", ROOT / "bench/gemm.asc", "--chip", "950", "--timing-only", "--json", "times.json")
    assert result.returncode == 0, result.stderr
    (kernel,) = json.loads((tmp_path / "times.json").read_text())["kernels"]
    assert 4096**3 / (32 * 4096 * 1650) / kernel["time_us"] > 0.9


def test_a_project_moves_by_its_tag(cli, tmp_path):
    assert cli("new", "moved", "--kind", "elementwise").returncode == 0
    declaration = tmp_path / "moved/CMakeLists.txt"
    declaration.write_text(declaration.read_text().replace("ARCH 2201 TARGETS cpu sim", "ARCH 3510 TARGETS sim"))
    result = cli("build", "moved", "--test")
    assert result.returncode == 0, result.stdout + result.stderr
    refused = cli("test", "moved/build/libmoved.so", "--chip", "910B3")
    assert "was built for the 950; build it with --chip 910B3" in refused.stderr
