"""The target npu, with a stand-in for CANN whose bisheng is `kukri cc`. This tests our side of it, and no card."""

import os
import platform
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
ROOT = HERE.parent.parent
KUKRI = ROOT / "build/bin/kukri"

# CANN's functions for operator projects, as far as to show what they are given.
ASC_PACKAGE = """
foreach(name package code_gen library package_add kernel_options kernel_sources kernel_library)
  function(npu_op_${name})
    file(APPEND ${CMAKE_BINARY_DIR}/calls "${ASCEND_COMPUTE_UNIT} ${ARGV}\\n")
  endfunction()
endforeach()
add_custom_target(binary COMMAND ${CMAKE_COMMAND} -E touch binary.made)
set(CPACK_GENERATOR TGZ)
include(CPack)
"""


def install_toolkit(home, version):
    own = home / f"{platform.machine()}-linux"
    (own / "ccec_compiler/bin").mkdir(parents=True)
    compiler = own / "ccec_compiler/bin/bisheng"
    compiler.write_text(f'#!/bin/sh\nexec {shlex.quote(str(KUKRI))} cc "$@" -O0\n')
    compiler.chmod(0o755)
    (own / "ascend_toolkit_install.info").write_text(f"package_name=stand-in\nversion={version}\n")
    (home / "ASCConfig.cmake").write_text(ASC_PACKAGE)
    return {"ASCEND_HOME_PATH": str(home), "ASC_DIR": str(home)}


def run(*command, **variables):
    return subprocess.run(list(map(str, command)), env=os.environ | variables, capture_output=True, text=True)


@pytest.fixture(autouse=True)
def no_toolkit(monkeypatch):
    monkeypatch.delenv("ASCEND_HOME_PATH", raising=False)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The variables of a machine on which `make npu CHIP=910B3` has built one family and one example."""
    home = tmp_path_factory.mktemp("cann")
    variables = install_toolkit(home, "8.5.0") | {"KUKRI_CHIP": "910B3"}
    options = ["-DKUKRI_NPU_CHIP=Ascend910B3", "-DKUKRI_NPU_FAMILIES=grouped", "-DKUKRI_BUILD_EXAMPLES=ON"]
    for step in (
        ["-S", ROOT, "-B", home / "build", "-G", "Ninja", *options],
        ["--build", home / "build", "--target", "kukri_kernels_npu", "scale_npu"],
    ):
        result = run("cmake", *step, **variables)
        assert result.returncode == 0, result.stdout + result.stderr
    return variables | {"KUKRI_NPU_KERNELS": str(home / "build/lib/libkukri_kernels_npu.so")}


@pytest.mark.parametrize(
    ("chip", "version", "message"),
    [
        ("910B1", None, "ASCEND_HOME_PATH is not set"),
        ("A3", "8.2.RC1", "needs CANN 8.5 or later"),
        ("Ascend950PR", "8.5.0", "needs CANN 9.0 or later"),
        ("910", "9.0.0", "only the target sim"),
        ("310P", "9.0.0", "no chip '310P'"),
    ],
)
def test_cmake_says_what_is_missing(tmp_path, chip, version, message):
    variables = install_toolkit(tmp_path, version) if version else {}
    result = run("cmake", f"-DCHIP={chip}", "-P", ROOT / "cmake/Cann.cmake", **variables)
    assert result.returncode != 0
    assert message in " ".join(result.stderr.split())


def test_the_command_says_what_is_missing(cli, tmp_path):
    assert cli("new", "mine").returncode == 0
    for arguments in (["selftest"], ["bench"], ["build", "mine"]):
        result = cli(*arguments, "--target", "npu")
        assert (result.returncode, "ASCEND_HOME_PATH is not set" in result.stderr) == (2, True), result.stderr
    assert not (tmp_path / "kukri-selftest.txt").exists()


def test_an_example_runs(built):
    result = run(Path(built["ASCEND_HOME_PATH"], "build/examples/npu/scale"), **built)
    assert (result.returncode, "against" in result.stdout) == (0, True), result.stderr


def test_the_report_has_passes_failures_and_times(built, tmp_path):
    unchecked = built | {"KUKRI_CHECK": "0"}  # the published load overwrites its buffer with no wait
    only = "grouped_matmul,softmax,a2-copy-l1-7"
    result = run(KUKRI, "selftest", "--target", "npu", "--only", only, "-o", tmp_path / "report", **unchecked)
    report = " ".join((tmp_path / "report").read_text().split())
    assert result.returncode == 1
    for part in ("chip: 910B3, 20 cube", "CANN: 8.5.0", "grouped_matmul ok", "softmax FAILED", "2 passed, 1 failed"):
        assert part in report
    assert "built without the kernel rowwise" in report


def test_kernels_for_another_generation_are_refused(built):
    result = run(KUKRI, "test", "grouped_matmul", "--target", "npu", **built | {"KUKRI_CHIP": "950"})
    assert "the card has a 950, and the kernels are for the 910B1" in result.stderr


def test_tensors_on_a_card_run_on_their_stream(built):
    result = run(sys.executable, HERE / "card_tensors.py", **built)
    assert result.returncode == 0, result.stderr


def test_a_project_goes_through_canns_build(cli, tmp_path):
    assert cli("new", "packaged", "--kind", "elementwise").returncode == 0
    variables = install_toolkit(tmp_path / "cann", "9.0.0")
    result = run(KUKRI, "build", tmp_path / "packaged", "--target", "npu", "--chip", "950", **variables)
    assert result.returncode == 0, result.stdout + result.stderr
    output = tmp_path / "packaged/build/npu/build_out"
    assert "ascend950 kernels;ALL;OPTIONS;-DKUKRI_ARCH=3510" in (output / "calls").read_text()
    assert (output / "binary.made").exists()
