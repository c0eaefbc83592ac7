"""A wheel, in a fresh virtual environment outside the checkout."""

import shutil
import subprocess
import sys

import pytest
from test_install import ROOT, build_the_readme_project, readme_block, run


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    """The environment's bin/."""
    directory = tmp_path_factory.mktemp("wheel")
    settings = ["-Cbuild-dir=build/python", "-Ccmake.define.KUKRI_WERROR=ON"]  # as `make test`, which has compiled it
    run(sys.executable, "-m", "pip", "wheel", "--no-build-isolation", "--no-deps", *settings, "-w", directory, ROOT)
    run(sys.executable, "-m", "venv", directory / "env")
    run(directory / "env/bin/pip", "install", *directory.glob("*.whl"))
    return directory / "env/bin"


def test_numpy_is_all_that_it_needs(scripts, tmp_path):
    assert {line.split("=")[0] for line in run(scripts / "pip", "list", "--format=freeze").split()} - {
        "setuptools"
    } == {"kukri", "numpy", "pip"}
    assert run(scripts / "python", "-c", readme_block("python"), cwd=tmp_path) == "600.0\n"


def test_the_command_finds_a_race(scripts, tmp_path):
    shutil.copy(ROOT / "examples/scale.asc", tmp_path)
    run(scripts / "kukri", "check", "scale.asc", cwd=tmp_path)
    command = [scripts / "kukri", "check", "scale.asc", "-DFORGET_A_FLAG"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 66 and "error: race: " in result.stderr


def test_the_headers_and_the_cmake_package(scripts, tmp_path):
    prefix = run(scripts / "python", "-c", "import kukri; print(kukri.cmake_prefix_path)").strip()
    assert build_the_readme_project(prefix, tmp_path, "g++") == ["600\n"] * 2
