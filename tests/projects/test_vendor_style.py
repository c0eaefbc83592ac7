"""Projects in the vendor's style: those of vendor/, and our own once exported."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

HERE = Path(__file__).parent
OTHER_OPERATORS = ["op_host/product_or_zeros.cpp", "op_host/pick/pick_def.cpp", "op_host/pick/pick_tiling.cpp"]


@pytest.fixture
def vendor(session_directory):
    directory = session_directory / "vendor"
    return directory if directory.exists() else shutil.copytree(HERE / "vendor", directory)


@pytest.fixture
def op(ok, tmp_path):
    def run(name, arrays, *flags):
        for index, array in enumerate(arrays):
            np.save(tmp_path / f"{index}.npy", array)
        ok("op", name, *(f"{index}.npy" for index in range(len(arrays))), "-o", "result.npy", *flags)
        return np.load(tmp_path / "result.npy")

    return run


def test_build_writes_the_entry_points(ok, vendor):
    assert ok("build", vendor).endswith("libvendor.so: pick product_or_zeros scale_shift\n")
    assert (
        "aclnnPickGetWorkspaceSize(const aclTensorList*" in (vendor / "build/op_api/include/aclnn_pick.h").read_text()
    )
    assert (vendor / "build/op_api/lib/libcust_opapi.so").exists()


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_tiling_macros_keys_and_types(op, vendor, dtype):
    x = (np.arange(2 * 1501) % 64).reshape(2, 1501).astype(dtype)
    np.testing.assert_array_equal(op(f"{vendor}:scale_shift", [x], "--scale", "3"), 3 * x + 0.5)
    np.testing.assert_array_equal(op(f"{vendor}:scale_shift", [x, x], "--scale", "3", "--offset", "1"), 4 * x + 1)
    assert op(f"{vendor}:scale_shift", [x[:0]], "--scale", "3").shape == (0, 1501)


def test_template_keys_and_values_read_on_the_host(op, vendor):
    arrays = [np.arange(100, dtype=np.int32) ** 2, np.array([3, 99, 0])]
    assert op(f"{vendor}:pick", arrays, "--negate").tolist() == [-9, -9801, 0]


@pytest.mark.parametrize("k", [40, 0])
def test_a_type_of_kernel_for_each_key(op, vendor, k):
    random = np.random.default_rng(k)
    a, b = (random.integers(-4, 5, shape).astype(np.float16) for shape in [(20, k), (k, 33)])
    result = op(f"{vendor}:product_or_zeros", [a, b], "--result-shape", "20,33")
    np.testing.assert_array_equal(result, a.astype(np.float64) @ b)


def test_aclnn_from_a_program(ok, vendor):
    assert ok("check", HERE / "call_vendor.asc", vendor, "--auto-sync", "off") == "ok\n"


def test_check_finds_a_race(cli, vendor, edited):
    project = edited(vendor, ("op_kernel/CMakeLists.txt", "-DQUEUE_DEPTH=2", "-DQUEUE_DEPTH=2 -DFORGET_THE_QUEUE"))
    for other in OTHER_OPERATORS:
        (project / other).unlink()
    result = cli("check", project, "--set", "scale=2", "--auto-sync", "off")
    assert result.returncode == 66
    assert "op_kernel/scale_shift.cpp:30: error: race: " in result.stderr


def test_host_code_that_only_gcc_takes(op, vendor, edited):
    gnu = "int64_t extents[length] = {length}; tiling.set_length(extents[0]);"
    project = edited(vendor, ("op_host/scale_shift.cpp", "tiling.set_length(length);", gnu))
    for other in OTHER_OPERATORS:
        (project / other).unlink()
    assert op(project, [np.arange(3, dtype=np.float32)], "--scale", "2").tolist() == [0.5, 2.5, 4.5]


def test_profile(ok, vendor, tmp_path):
    ok("build", vendor)
    named = f"{vendor}/build/libvendor.so:scale_shift"
    ok("profile", named, "--shape", "64x1024", "--set", "scale=2", "--json", "profile.json")
    (kernel,) = json.loads((tmp_path / "profile.json").read_text())["kernels"]
    assert kernel["name"] == "scale_shift" and kernel["time_us"] > 0


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        (["--shape", "8", "--set", "scale=1", "--set", "key_error=6"], "the tiling key 7, which is unknown"),
        (["--shape", "2048x1024", "--set", "scale=1"], "2097152 elements are too many"),
        (["--shape", "8"], "scale"),
        (["--shape", "8", "--set", "scale=1", "--target", "cpu"], "cpu"),
    ],
)
def test_a_refused_call(refused, vendor, flags, reason):
    assert reason in refused("test", f"{vendor}:scale_shift", *flags)


def test_one_of_several_must_be_named(refused, vendor):
    assert f"name one of {vendor}:pick, " in refused("test", vendor)


@pytest.mark.slow
def test_an_export_builds_in_this_style_and_gives_the_same_results(ok, op, refused, generated, tmp_path):
    ok("build", generated("matmul"), "--export", "cann", "-o", "exported")
    definition = (tmp_path / "exported/op_host/my_matmul_def.cpp").read_text()
    assert "class MyMatmul : public OpDef" in definition and "OP_ADD(MyMatmul)" in definition
    assert "exists already" in refused("build", generated("matmul"), "--export", "cann", "-o", "exported")

    ok("build", "exported")
    assert (tmp_path / "exported/build/op_api/include/aclnn_my_matmul.h").exists()
    random = np.random.default_rng(2)
    a, b, bias = (random.uniform(-1, 1, shape).astype(np.float16) for shape in [(130, 70), (300, 70), 300])
    sums = a.astype(np.float64) @ b.T.astype(np.float64) + bias
    result = op("exported", [a, b, bias], "--transpose-b", "--beta", "2")
    np.testing.assert_allclose(result, sums / (1 + np.exp(-2 * sums)), rtol=2.0**-10, atol=70 * 2.0**-21)
