"""kukri profile and its reports."""

import json
import subprocess
import sys
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import pytest

HERE = Path(__file__).parent
ROOT = HERE.parent.parent
SCALAR_CODE = HERE / "scalar_code.asc"
ACCEPTANCE = ROOT / "tests/programs/acceptance"


@pytest.fixture
def profile(cli, tmp_path):
    def run(*arguments):
        result = cli("profile", "--json", "out.json", *arguments)
        assert result.returncode == 0, result.stderr
        return result, json.loads((tmp_path / "out.json").read_text())["kernels"]

    return run


def test_a_mixed_kernel(profile):
    result, (kernel,) = profile(ACCEPTANCE / "linear_relu_mix.asc")
    assert result.stdout == "ok\n"
    assert f"{kernel['time_us']:.2f} us, modelled for the 910B1" in result.stderr
    assert {"cube.M", "cube.FIX", "vector.V", "vector.MTE3"} < kernel["pipes"].keys()
    assert "CrossCoreWaitFlag at" in result.stderr
    assert profile(ACCEPTANCE / "linear_relu_mix.asc")[1] == [kernel]
    assert profile(ACCEPTANCE / "linear_relu_mix.asc", "--chip", "910B4")[1][0]["time_us"] > kernel["time_us"]


@pytest.mark.parametrize("program", ["row_softmax", "matmul_fp16"])
def test_timing_only_gives_the_same_time(cli, profile, tmp_path, program):
    _, with_data = profile(ACCEPTANCE / f"{program}.asc")
    result = cli("profile", ACCEPTANCE / f"{program}.asc", "--timing-only", "--json", "out.json")
    assert (result.returncode, "no result is computed" in result.stderr) == (1, True)
    assert json.loads((tmp_path / "out.json").read_text())["kernels"] == with_data


@pytest.mark.parametrize("flags", [[], ["-DCUBE_ONLY"]])
def test_the_matmul_object_works_on_the_cube(profile, flags):
    _, (kernel,) = profile(ROOT / "tests/programs/language/matmul_object.asc", *flags)
    assert kernel["flops"] == 2 * 256 * 128 * 64
    assert kernel["pipes"]["cube.M"]["busy_us"] > 0


def test_scalar_code_takes_time(profile):
    result, kernels = profile(SCALAR_CODE, "--cold-l2")
    assert [kernel["name"] for kernel in kernels] == ["constant_tiling", "runtime_tiling", *["counts"] * 3]
    constant, runtime, thousand, two_thousand, _ = (kernel["time_us"] for kernel in kernels)
    assert runtime > 1.1 * constant
    assert (two_thousand - thousand) * 1850 == pytest.approx(1000 * 3)
    assert "5 launches" in result.stderr


def test_timing_only_says_when_the_path_depends_on_data(profile):
    line = next(n for n, text in enumerate(SCALAR_CODE.read_text().splitlines(), 1) if "// at the read" in text)
    result, kernels = profile(SCALAR_CODE, "--timing-only", "--", "all")
    assert [kernel["depends_on_data"] for kernel in kernels] == [False] * 5 + [True]
    assert f"scalar_code.asc:{line}: warning: " in result.stderr
    assert not profile(SCALAR_CODE, "--", "all")[1][-1]["depends_on_data"]


def test_the_trace_has_flag_arrows_between_slices(profile, tmp_path):
    _, (kernel,) = profile(ACCEPTANCE / "linear_relu_mix.asc", "--trace", "trace.json")
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    slices, arrows = defaultdict(list), defaultdict(dict)
    for event in events:
        if event["ph"] == "X":
            slices[event["pid"], event["tid"]].append((event["ts"], round(event["ts"] + event["dur"], 3)))
        elif event["ph"] in "sf":
            arrows[event["id"]][event["ph"]] = event
    assert slices[0, 0] == [(0, pytest.approx(kernel["time_us"], abs=1e-3))]
    for track in slices.values():
        assert all(earlier[1] <= later[0] for earlier, later in pairwise(track))
    assert any(arrow["s"]["pid"] != arrow["f"]["pid"] for arrow in arrows.values())
    for arrow in arrows.values():
        assert arrow["s"]["ts"] <= arrow["f"]["ts"]
        for end in arrow.values():
            assert any(start <= end["ts"] <= stop for start, stop in slices[end["pid"], end["tid"]])


def test_a_faulting_program_leaves_whole_reports(cli, tmp_path):
    result = cli("profile", ROOT / "tests/programs/language/mishaps.asc", "--json", "a", "--trace", "b", "--", "trap")
    assert (result.returncode, "no kernel ran to its end" in result.stderr) == (66, True)
    assert json.loads((tmp_path / "a").read_text())["kernels"] == []
    assert json.loads((tmp_path / "b").read_text())["traceEvents"] == []


@pytest.mark.parametrize(
    ("options", "text"), [("--html no/page.html", "no/page.html"), ("--json a --trace a", "two reports")]
)
def test_usage_errors(cli, tmp_path, options, text):
    result = cli("profile", SCALAR_CODE, *options.split())
    assert (result.returncode, text in result.stderr) == (2, True)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(("ladder", "flags", "steps"), [("add", ["-DCOUNT=196608"], 4), ("matmul", [], 6)])
def test_each_step_of_a_ladder_gains(cli, profile, ladder, flags, steps):
    source = ROOT / f"examples/ladders/{ladder}.asc"
    checked = cli("check", source, *flags)
    assert (checked.returncode, checked.stderr) == (0, "")
    times = [kernel["time_us"] for kernel in profile(source, *flags, "--cold-l2")[1]]
    assert times[:steps] == sorted(times[:steps], reverse=True)
    if ladder == "matmul":
        assert times[-1] <= 1.03 * min(times)


def test_the_library_reaches_its_share_of_peak(profile):
    _, (kernel,) = profile(ROOT / "bench/gemm.asc", "--timing-only", "--chip", "910B2", "--", "4096")
    assert kernel["flops"] == 2 * 4096**3
    assert kernel["cube_share"] >= 0.8
    assert kernel["advice"] == []


@pytest.mark.parametrize("rows", ["add-4", "copy-l1-5", "c2v-64", "ubbank", "wide"])
def test_the_model_still_agrees_with_published_times(tmp_path, rows):
    command = [sys.executable, ROOT / "calibration/report.py", "--only", rows, "--plot", tmp_path / "plot.svg"]
    lines = subprocess.check_output(command, text=True).splitlines()
    errors = [float(line.split()[3].rstrip("%")) for line in lines if line.startswith("a2-")]
    assert 0 < len(errors) == (tmp_path / "plot.svg").read_text().count("<circle")
    assert max(map(abs, errors)) < 12
    assert not any("should be faster" in line for line in lines)
