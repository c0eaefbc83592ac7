"""kukri new, and kukri build on what it writes."""

import pytest

KINDS = ["elementwise", "rowwise", "matmul", "quant-matmul", "attention", "conv"]


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_passes_as_generated(ok, generated, kind):
    project = generated(kind)
    report = ok("build", project, "--test")
    assert f"{project.name} on cpu\n" in report and f"{project.name} on sim\n" in report
    assert report.count(" ok\n") >= 16 and "FAILED" not in report
    assert "FAILED" not in ok("check", project / f"build/lib{project.name}.so", "--auto-sync", "off")


def test_the_default_is_a_short_matmul_in_the_usual_layout(ok, tmp_path):
    ok("new", "fused_gemm2")
    project = tmp_path / "fused_gemm2"
    assert "struct FusedGemm2 : Operator" in (project / "op_host/fused_gemm2.asc").read_text()
    kernel = (project / "op_kernel/fused_gemm2.asc").read_text()
    assert all(text in kernel for text in ["Epilogue<", "Kernel{}(params)", "GetUserWorkspace", "TILING_KEY_IS(5)"])
    assert all((project / name).exists() for name in ["op_kernel/tiles", "CMakeLists.txt", "README.md", "tests"])
    sources = [file for file in project.rglob("*") if file.suffix in (".asc", ".h", ".cpp")]
    assert sum(len(file.read_text().splitlines()) for file in sources) < 120


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        *((name, "snake_case") for name in ["Gemm", "2d", "a-b", "a__b", "a_", "../a", "a b", "", "é", "a" * 65]),
        ("class", "reserved"),
        ("size_t", "reserved"),
        ("matmul", "catalogue"),
        ("printf", "C library"),
        ("swish", "hides Swish"),
    ],
)
def test_an_illegal_name_writes_nothing(refused, tmp_path, name, reason):
    assert reason in refused("new", name)
    assert list(tmp_path.iterdir()) == []


def test_what_exists_is_left_alone(refused, tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "notes").write_text("mine")
    (tmp_path / "dangling").symlink_to("nowhere")
    for name in ["empty", "notes", "dangling"]:
        assert "exists already" in refused("new", name)
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["dangling", "empty", "notes"]
    assert (tmp_path / "notes").read_text() == "mine"


def test_a_wrong_kernel_fails_its_test(cli, generated, edited):
    project = edited(generated("elementwise"), ("op_kernel/tiles/times.h", "Mul(", "Add("))
    result = cli("build", project, "--test")
    assert result.returncode == 1
    assert result.stdout.count("FAILED: my_elementwise is wrong: element") == 18


def test_a_compile_error_names_its_line_and_leaves_no_library(refused, generated, edited):
    project = edited(generated("elementwise"), ("op_host/my_elementwise.asc", "outputs =", "outptus ="))
    assert "op_host/my_elementwise.asc:13:9: error: " in refused("build", project)
    assert not (project / "build").exists()


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("FORMAT 1", "FORMAT 2", "CMakeLists.txt:7: kukri_operators: its FORMAT is 2, and this Kukri reads 1"),
        ("ARCH 2201", "ARCH 220", "ARCH takes 2201"),
        ("cpu sim", "gpu", "TARGETS takes cpu and sim, and not gpu"),
        ("op_kernel)", "op_kernel", "CMakeLists.txt:7: this command lacks its closing parenthesis"),
    ],
)
def test_a_bad_declaration(refused, generated, edited, old, new, reason):
    assert reason in refused("build", edited(generated("elementwise"), ("CMakeLists.txt", old, new)))


def test_what_cannot_be_built(refused, generated, tmp_path):
    assert "it is not a directory" in refused("build", "missing")
    assert "no sources in op_host/" in refused("build", tmp_path)
    assert "CANN" in refused("build", generated("elementwise"), "--target", "npu")
