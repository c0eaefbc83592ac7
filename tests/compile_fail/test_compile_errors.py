"""An illegal description is one compile error, which shows the numbers and an alternative that does compile."""

import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent.parent
PROGRAM = """
#include "kukri/gemm/gemm.hpp"
using namespace kukri;
using Matmul = Gemm<{}>;
Status Run(const Matmul::Arguments& args) {{ return Matmul{{}}(args); }}
"""
A2 = "Arch::AtlasA2, "


def compile_source(compiler, source, arch=True):
    flags = [f"-I{ROOT / part}" for part in ("include", "simd/include", "sim/include")]
    command = [compiler, "-std=c++17", "-fsyntax-only", "-xc++", "-", *flags, *(["-DKUKRI_ARCH=2201"] * arch)]
    return subprocess.run(command, input=source, capture_output=True, text=True).stderr.replace("kukri::", "")


def single_error(output):
    assert output.count("error:") == 1, output
    assert "Kukri: " in output
    assert len(output.splitlines()) < 25, output
    return output


compilers = pytest.mark.parametrize("compiler", ["g++", "clang++"])


@compilers
@pytest.mark.parametrize(
    ("description", "facts"),
    [
        ("half, L0Tile<128, 128, 256>", ["Memory::L0A", "BytesNeeded<131072>", "BytesAvailable<65536>"]),
        ("half, L1Tile<128, 256, 512>", ["Memory::L1", "BytesNeeded<786432>", "BytesAvailable<524032>"]),
        ("half, L1Tile<256, 256, 64>", ["Memory::L0C", "BytesNeeded<262144>", "BytesAvailable<131072>"]),
        ("half, L1Tile<100, 100, 64>", ["L1Tile<100, 100, 64>", "MultipleOf<16>", "Try<L1Tile<112, 112, 64>"]),
        ("int8_t, L1Tile<48, 64, 64>", ["MultipleOf<32>"]),
        ("half, L1Tile<128, 128, 128>, L0Tile<64, 128, 64>", ["L0TileDiffers"]),
    ],
)
def test_bad_tile(compiler, description, facts):
    output = single_error(compile_source(compiler, PROGRAM.format(A2 + description)))
    assert all(fact in output for fact in facts), output
    alternative = re.search(r"Try<(L1Tile<[^>]*>, L0Tile<[^>]*>)", output).group(1)
    assert compile_source(compiler, PROGRAM.format(f"{A2}{description.split(',')[0]}, {alternative}")) == ""


@compilers
@pytest.mark.parametrize(
    ("description", "facts"),
    [
        (A2 + "half, ElementB<int8_t>", ["ElementB<signed char>", "Try<ElementA<simd::Half>, ElementB<simd::Half>"]),
        (A2 + "int8_t, ElementC<float>", ["UnsupportedTypes", "ElementC<int>"]),
        ("Arch::Cpu, double", ["ElementA<double>", "Try<ElementA<float>"]),
        ("Arch::Cpu, float, L1Tile<100, 100, 64>", ["MultipleOf<16>"]),
        (A2 + "bfloat16_t, Bias<bfloat16_t>", ["Try<Bias<float>"]),
        (A2 + "half, LayoutC<ColumnMajor>", ["UnsupportedLayouts"]),
        (A2 + "half, LayoutB<Prepacked>", ["UnsupportedLayouts"]),
        (A2 + "int8_t, MainLoop<UnitFlag<true>>", ["UnitFlag<false>"]),
        (A2 + "half, MainLoop<L1Stages<6>>", ["IdsNeeded<9>", "IdsAvailable<8>"]),
        (A2 + "half, L1Stages<3>", ["the options of Gemm are"]),
        (A2 + "half, Bias<half>, Bias<float>", ["given twice"]),
        (A2 + "int8_t, Schedule<Gemv>", ["Gemv takes floating-point inputs"]),
        (A2 + "half, Masked, Schedule<SplitK<2>>", ["a mask schedules its own tiles"]),
        (A2 + "half, Schedule<GroupedByK<>>, LayoutA<zN<half>>", ["cannot be NZ"]),
        (A2 + "half, Schedule<Batched<>>, Prologue<Repack>", ["Repack takes one product"]),
        (A2 + "float, Prologue<BackToBack>", ["of half or bfloat16_t"]),
        ("Arch::Cpu, half, Prologue<Dequantize<int8_t>>, LayoutB<RowMajor>", ["a ColumnMajor B"]),
    ],
)
def test_bad_option(compiler, description, facts):
    output = single_error(compile_source(compiler, PROGRAM.format(description)))
    assert all(fact in output for fact in facts), output


@compilers
def test_npu_without_its_headers(compiler):
    assert "-DKUKRI_ARCH" in single_error(compile_source(compiler, PROGRAM.format(A2 + "half"), arch=False))


@compilers
def test_copy_on_a_missing_path(compiler):
    source = """
    #include "kukri/gemm/gemm.hpp"
    using namespace kukri;
    void Run(Tensor<half, zZ<half>, Memory::L0A> a, Tensor<half, RowMajor> out) { Copy(out, a); }
    """
    assert "no such copy" in single_error(compile_source(compiler, source))


CUSTOM = """
#include <vector>
#include "kukri/kukri.hpp"
using namespace kukri;
struct Op {{ {} }};
Status Run(float* p) {{ return Elementwise<Arch::AtlasA2>{{}}(Output(p, {{8}}), Apply(Op{{}}, Input(p, {{8}}))); }}
"""
ON_TILES = (
    "template <class T, class S> void Compute(const T& y, const T& x, const S& spare) const { Tanh(y, x, spare); }"
)


@compilers
@pytest.mark.parametrize(
    ("body", "facts"),
    [
        ("float operator()(float x) const { return x; }", ["CustomOperationRefused<Op, 1>", "void Compute(out, x...)"]),
        ("template <class X> auto operator()(X x, X y) const { return x + y; }", ["CustomOperationRefused<Op, 1>"]),
        (ON_TILES, ["if and only if it declares kTemporaries"]),
        ("static constexpr int kTemporaries = 2;" + ON_TILES, ["TooFewTemporaries<3, 2>"]),
        ("static constexpr int kTemporaries = 200;" + ON_TILES, ["BytesNeeded<", "BytesAvailable<188160>"]),
        (
            "std::vector<float> table; template <class X> auto operator()(X x) const { return x; }",
            ["trivially copyable"],
        ),
        ("float* p; template <class X> auto operator()(X x) const { return x + Input(p, {8}); }", ["pass each Input"]),
    ],
)
def test_custom_operation_that_breaks_the_contract(compiler, body, facts):
    output = compile_source(compiler, CUSTOM.format(body))
    assert output.count("error:") == 1, output
    assert all(fact in output for fact in facts), output
