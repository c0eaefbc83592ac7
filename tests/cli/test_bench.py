"""`kukri bench`, and its shapes files."""

import os

import pytest

CLEAN = "name,m,n,k,b_transposed\nfirst,8,1024,24,1\nsecond,3,5,7,0\n"


def cases(result):
    assert (result.returncode, result.stderr) == (0, "")
    return [line.split()[:3] for line in result.stdout.splitlines()[2:]]


@pytest.fixture
def bench(cli, tmp_path):
    def run(content):
        (tmp_path / "shapes.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return cli("bench", "--shapes", "shapes.csv", "--dtype", "fp16", "--seconds", 0, "--target", "sim")

    return run


@pytest.mark.parametrize("target", ["cpu", "sim"])
def test_every_type_by_default(cli, target):
    result = cli("bench", "matmul", "--shape", "30x20x10", "--seconds", 0, "--target", target)
    assert [dtype for _, _, dtype in cases(result)] == ["float16", "bfloat16", "float32", "int8"]
    assert ("modelled (us)" in result.stdout) == (target == "sim")


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace(",", ";").replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        'My shapes,,\n\nK, M ,N,Name,B transposed,note\n,,,\n24,8,"1,024",first,TRUE,"a, b"\n# old\n7.0,3,5,second',
    ],
)
def test_shapes_files_as_people_save_them(bench, content):
    assert cases(bench(content)) == [["first", "8x1024x24,b_transposed", "float16"], ["second", "3x5x7", "float16"]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no header row with the columns m, n, k"),
        ("m,n,k\n", "no shapes"),
        ("m,n,k\n1,2,-3\n", "shapes.csv:2: k is '-3'"),
        ("m;n;k\n1.024;2;3\n", "m is '1.024'"),
        ("m,n,k\n1,024,2,3\n", "more cells"),
        ("m,n,k,k\n1,2,3,4\n", "two columns named k"),
        ("m,n,k\n9999999,9999999,1\n", "GiB"),
    ],
)
def test_bad_shapes_file(bench, content, message):
    result = bench(content)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr


def test_bad_shape(cli):
    assert "m x n x k" in cli("bench", "--shape", "64x64").stderr


def test_a_full_disk_is_an_error(cli):
    result = cli("chips", preexec_fn=lambda: os.dup2(os.open("/dev/full", os.O_WRONLY), 1))
    assert (result.returncode, result.stderr) == (2, "kukri: error: cannot write the output: No space left on device\n")
