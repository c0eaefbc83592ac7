"""`kukri op` on files as NumPy writes them, and on files that are wrong."""

import io
import resource

import numpy as np
import pytest

A = np.arange(12, dtype=np.float32).reshape(3, 4)
B = np.arange(20, dtype=np.float32).reshape(4, 5)


def npy(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


def with_header(text, data=b""):
    return b"\x93NUMPY\x01\x00" + len(text).to_bytes(2, "little") + text.encode() + data


def npz():
    file = io.BytesIO()
    np.savez(file, a=A)
    return file.getvalue()


@pytest.fixture
def matmul(cli, tmp_path):
    def run(a, b=None, *flags, output="c.npy", **options):
        (tmp_path / "a.npy").write_bytes(a)
        (tmp_path / "b.npy").write_bytes(b or npy(B))
        return cli("op", "matmul", "a.npy", "b.npy", "-o", output, *flags, **options)

    return run


def assert_refused(result, directory, message):
    assert result.returncode == 2
    assert result.stderr.count("\n") == 1
    assert message in result.stderr
    assert sorted(path.name for path in directory.iterdir()) == ["a.npy", "b.npy"]


@pytest.mark.parametrize("target", ["cpu", "sim"])
@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize("dtype", ["<f4", ">f4", ">f2", "i1"])
@pytest.mark.parametrize("order", "CF")
def test_every_form_of_file(matmul, tmp_path, target, version, dtype, order):
    a, b = (npy(x.astype(dtype, order=order), version) for x in (A, B))
    assert matmul(a, b, "--target", target).returncode == 0
    np.testing.assert_array_equal(np.load(tmp_path / "c.npy"), A @ B)


def test_python_2_header(matmul, tmp_path):
    header = "{'shape': (3L, 4L), \"fortran_order\": False, 'descr': '<f4'}\n"
    assert matmul(with_header(header, A.tobytes())).returncode == 0
    np.testing.assert_array_equal(np.load(tmp_path / "c.npy"), A @ B)


def test_output_may_replace_an_input(matmul, tmp_path):
    assert matmul(npy(A), output="a.npy").returncode == 0
    np.testing.assert_array_equal(np.load(tmp_path / "a.npy"), A @ B)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (npy(B), "shapes (4, 5) and (4, 5) do not match"),
        (npy(A.astype(np.float64)), "a.npy is float64, which no NPU has; convert it with .astype(np.float32)"),
        (npy(A.astype(np.int16)), "a.npy is int16"),
        (npy(A.astype(np.complex64)), "a.npy is complex64"),
        (npy(A.astype(np.float16)), "b is float32; since a is float16"),
        (npy(A.astype(object)), "Python objects"),
        (npy(np.zeros(3, [("x", "f4")])), "holds records"),
        (npy(A)[:-1], "a.npy is truncated: shape (3, 4) of float32 needs 48 bytes of data, and it has 47"),
        (npy(A)[:30], "ends inside its header"),
        (b"", "a.npy is empty"),
        (b"1,2,3\n4,5,6\n", "not a .npy file"),
        (npz(), "zip archive"),
        (b"\x93NUMPY\x04\x00" + npy(A)[8:], "version 4"),
        (with_header("{'descr': '<f4', 'fortran_order': False, 'shape': (-3, 4)}"), "damaged"),
        (with_header("{'descr': '\x1b[2J\n', 'fortran_order': False, 'shape': ()}"), "'?[2J?'"),
        (with_header(f"{{'descr': '<f4', 'fortran_order': False, 'shape': ({2**62}, 4)}}"), "larger than any memory"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_bad_file(matmul, tmp_path, content, message):
    assert_refused(matmul(content), tmp_path, message)


def test_damaged_bytes_never_crash(matmul):
    random = np.random.default_rng(3)
    for _ in range(150):
        content = bytearray(npy(A))
        content[random.integers(72)] = random.choice(list(b"(),:'0919L{}\x00\xff"))
        result = matmul(bytes(content))
        assert (result.returncode, result.stderr.count("\n")) in [(0, 0), (2, 1)], content


def test_result_beyond_memory(matmul, tmp_path):
    result = matmul(npy(np.ones((10**6, 1), np.int8)), npy(np.ones((1, 10**6), np.int8)))
    assert_refused(result, tmp_path, "matmul needs 3725.3 GiB of memory")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--target", "gpu"], "no target 'gpu'"),
        (["--target", "sim", "--chip", "H100"], "no chip 'H100'"),
        (["--isa", "mmx"], "portable"),
        (["--threads", "-1"], "threads"),
        (["--out-dtype", "float16"], "output c is float16"),
        (["--fast"], "--fast"),
        (["missing.npy"], "cannot read missing.npy"),
    ],
)
def test_bad_flag(matmul, tmp_path, flags, message):
    assert_refused(matmul(npy(A), None, *flags), tmp_path, message)


def test_unwritable_output(matmul, tmp_path):
    assert_refused(matmul(npy(A), output="nowhere/c.npy"), tmp_path, "cannot write nowhere/c.npy")


def test_a_failed_write_keeps_the_old_file(matmul, tmp_path):
    (tmp_path / "c.npy").write_text("old")
    result = matmul(npy(A), preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (150, 150)))
    assert (tmp_path / "c.npy").read_text() == "old"
    (tmp_path / "c.npy").unlink()
    assert_refused(result, tmp_path, "cannot write c.npy")


def test_unknown_operator(cli):
    result = cli("op", "matmull", "a.npy", "-o", "c.npy")
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "no operator 'matmull'" in result.stderr


def test_packed_weights_go_from_one_file_to_the_next(cli, tmp_path):
    rng = np.random.default_rng(0)
    x, w = rng.standard_normal((3, 64), np.float32), rng.integers(-7, 8, (5, 64)).astype(np.float32)
    w[:, 0] = 7  # so that the scale is 1, and nothing is rounded
    np.save(tmp_path / "x.npy", x)
    np.save(tmp_path / "w.npy", w)
    assert cli("op", "quantize_weights", "w.npy", "--bits", 4, "-o", "q.npy", "-o", "s.npy").returncode == 0
    packed = np.load(tmp_path / "q.npy")
    assert (packed.dtype, packed.shape) == (np.uint8, (5, 32))
    assert cli("op", "quant_matmul", "x.npy", "q.npy", "s.npy", "-o", "y.npy").returncode == 0
    np.testing.assert_allclose(np.load(tmp_path / "y.npy"), x @ w.T, atol=1e-4)
