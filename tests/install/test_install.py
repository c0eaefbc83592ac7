"""The installed package, moved elsewhere and used from outside the tree by the README's own code."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent.parent


def readme_block(language):
    usage = (ROOT / "README.md").read_text().split("## Using it")[1]
    return re.search(rf"```{language}\n(.*?)```", usage, re.DOTALL).group(1)


def run(*command, cwd=None):
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    directory = tmp_path_factory.mktemp("install")
    run("cmake", "--install", ROOT / "build", "--prefix", directory / "first")
    return Path(shutil.move(directory / "first", directory / "moved here"))


def build_the_readme_project(prefix, directory, compiler):
    (directory / "main.cpp").write_text(readme_block("cpp"))
    (directory / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.22)\nproject(user CXX)\n" + readme_block("cmake")
    )
    run("cmake", "-S.", "-Bout", f"-DCMAKE_PREFIX_PATH={prefix}", f"-DCMAKE_CXX_COMPILER={compiler}", cwd=directory)
    run("cmake", "--build", "out", "-j2", cwd=directory)
    return [run(directory / "out" / program) for program in ("on_cpu", "on_sim")]


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_find_package(prefix, tmp_path, compiler):
    assert build_the_readme_project(prefix, tmp_path, compiler) == ["600\n"] * 2


@pytest.mark.parametrize("target", ["cpu", "sim"])
def test_installed_command(prefix, target):
    assert "int8" in run(prefix / "bin/kukri", "bench", "--shape", "8x8x8", "--seconds", "0", "--target", target)


def test_ascend_c_sources_in_a_cmake_project(prefix, tmp_path):
    for name in ("project", "language"):
        shutil.copytree(ROOT / "tests/programs" / name, tmp_path / name)
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.22)\nproject(user CXX)\nfind_package(kukri REQUIRED)\n"
        "add_library(kernels SHARED)\nkukri_target_sources(kernels project/scale.asc project/helper.asc)\n"
        "target_compile_definitions(kernels PRIVATE RACY)\n"
        "add_executable(user)\nkukri_target_sources(user project/main.cpp)\ntarget_link_libraries(user kernels)\n"
    )
    run("cmake", "-S.", "-Bout", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=tmp_path)
    run("cmake", "--build", "out", cwd=tmp_path)
    assert run(prefix / "bin/kukri", "run", tmp_path / "out/user") == "ok\n"
    checked = subprocess.run([prefix / "bin/kukri", "check", tmp_path / "out/user"], capture_output=True, text=True)
    assert "scale.asc:22: error: race: " in checked.stderr


def test_an_operator_project_under_cmake_and_ctest(prefix, tmp_path):
    run(prefix / "bin/kukri", "new", "twice", "--kind", "elementwise", cwd=tmp_path)
    run("cmake", "-Stwice", "-Bout", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=tmp_path)
    run("cmake", "--build", "out", cwd=tmp_path)
    assert (tmp_path / "out/libtwice.so").exists()
    assert "twice on sim" in run("ctest", "--test-dir", "out", "--verbose", cwd=tmp_path)


def test_catlass_names_in_a_cmake_project(prefix, tmp_path):
    (tmp_path / "main.cpp").write_text(
        '#include "catlass/gemm_coord.hpp"\nint main() { return Catlass::GemmCoord{3, 4, 5}.n() - 4; }\n'
    )
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.22)\nproject(user CXX)\nfind_package(kukri REQUIRED)\n"
        "add_executable(user main.cpp)\ntarget_link_libraries(user kukri::catlass)\n"
    )
    run("cmake", "-S.", "-Bout", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=tmp_path)
    run("cmake", "--build", "out", cwd=tmp_path)
    run(tmp_path / "out/user")
