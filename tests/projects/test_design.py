"""kukri design: the document follows the code, and each rule of its checklist can fail."""

import pytest

HOST, KERNEL = "op_host/my_elementwise.asc", "op_kernel/my_elementwise.asc"


def line_of(file, text):
    return next(number for number, line in enumerate(file.read_text().splitlines(), 1) if text in line)


def test_a_matmul(ok, generated):
    document = ok("design", generated("matmul"), "--require", "matmul", "--shape", "256x512x128")
    for text in [
        "| `my_matmul` | `MyMatmul` | `my_matmul` | `libmy_matmul.so` |",
        "| Category | matmul |",
        "| As compiled | `Swish(acc + in1)` |",
        "| Transposes | `transpose_b` |",
        "`Matrix<bfloat16_t, ColumnMajor>`",
        "| kernel | `GemmKernel` |  | `kukri/gemm/kernel/gemm_kernel.hpp` |",
        "`op_kernel/tiles/swish.h`",
        "| 5 | float32, float32, float32 to float32, with transpose\\_b | ",
        "L0C, of 131072",
    ]:
        assert text in document
    for role in ["arch", "policy", "L1 tile", "L0 tile", "A", "B", "C", "block", "epilogue", "scheduler"]:
        assert f"\n| {role} | `" in document
    assert document.count("- [x] ") == 7 and "- [ ]" not in document


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "shape", "category"),
    [
        ("rowwise", "8x64", "row-wise"),
        ("quant-matmul", "64x64x64", "quantised matmul"),
        ("attention", "1x64x64x64", "attention"),
        ("conv", "1x8x16x16x3", "convolution"),
    ],
)
def test_other_kinds(ok, generated, kind, shape, category):
    assert f"| Category | {category} |" in ok("design", generated(kind), "--shape", shape)


@pytest.mark.slow
def test_the_document_follows_the_code_and_keeps_text_as_text(ok, generated, edited):
    project = edited(
        generated("elementwise"),
        (KERNEL, "Input((__gm__ T*)x, shape)", "Exp(Input((__gm__ T*)x, shape))"),
        (HOST, "the factor", "a | <b>factor</b>"),
    )
    document = ok("design", project)
    assert "| As compiled | `Save(out1, Times(Exp(in1)))` |" in document
    assert "| a \\| \\<b\\>factor\\</b\\> |" in document


def test_each_rule_fails_at_its_line(cli, generated, edited):
    forbidden = """#if 0
#include "../op_host/my_elementwise.asc"
DeviceGemm<Kernel> gemm;
AscendC::SetSysWorkspaceForce(workspace);
AscendC::DataCopy(local, global, 8);
for (int i = 0; i < 8; ++i) y[i] = x[i];
Mmad(c, a, b, sides);
#endif
// In a comment, DeviceGemm and SetSysWorkspaceForce do no harm.
using namespace kukri;"""
    project = edited(
        generated("elementwise"),
        (HOST, "MyElementwise)", "Scaler)"),
        (HOST, "MyElementwise :", "Scaler :"),
        (HOST, "MyElementwise()", "Scaler()"),
        (KERNEL, "using namespace kukri;", forbidden),
        (KERNEL, "    else if (TILING_KEY_IS(2)) Run<float>(x, y, tiling);\n", ""),
        ("CMakeLists.txt", " ARCH 2201 TARGETS cpu sim INCLUDES op_kernel", " TARGETS sim"),
    )
    result = cli("design", project, "--require", "catlass")
    assert result.returncode == 1
    failures = [
        (HOST, "KUKRI_REGISTER", "the name my_elementwise needs the class MyElementwise, and not Scaler"),
        (HOST, "KUKRI_REGISTER", "the name my_elementwise lacks the word 'catlass'"),
        ("CMakeLists.txt", "kukri_operators(", "kukri_operators sets no include path"),
        ("CMakeLists.txt", "kukri_operators(", "kukri_operators sets no arch"),
        (KERNEL, "op_host/", "../op_host/my_elementwise.asc is the host's"),
        (KERNEL, "DeviceGemm<", "DeviceGemm is the host's adaptor"),
        (KERNEL, "SetSysWorkspaceForce(", "the framework sets the workspace"),
        (KERNEL, "DataCopy(", "this DataCopy is hand-written"),
        (KERNEL, "for (", "this for is hand-written"),
        (KERNEL, "Mmad(", "this Mmad is hand-written"),
        (KERNEL, "__global__", "no kernel runs for float32 to float32"),
    ]
    for file, text, reason in failures:
        assert f"{file}:{line_of(project / file, text)}: error: {reason}" in result.stderr
    assert result.stderr.count(": error: ") == len(failures)
    assert result.stdout.count("- [ ] ") == 7


def test_two_types_cannot_share_a_key(cli, generated, edited):
    project = edited(generated("elementwise"), (HOST, "inputs[0]->type); };", "inputs[0]->type) / 2 * 2; };"))
    result = cli("design", project)
    assert result.returncode == 1
    assert "bfloat16 to bfloat16 has no key of its own; it shares 0 with float16 to float16" in result.stderr
