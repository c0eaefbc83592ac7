"""The manual against the product."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent.parent
PAGES = sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md")])


def blocks(language):
    for page in PAGES:
        text = page.read_text()
        for block in re.finditer(rf"```{language}\n(.*?)```", text, re.DOTALL):
            yield page, text.count("\n", 0, block.start()) + 2, block[1]


def test_the_table_of_calls_is_current():
    page = subprocess.check_output([sys.executable, ROOT / "tools/ascend_c_calls.py"], text=True)
    assert page == (ROOT / "docs/ascend-c-calls.md").read_text(), "run tools/ascend_c_calls.py > docs/ascend-c-calls.md"


def test_the_example_prints_what_the_manual_shows(cli, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    assert cli("check", "examples/scale.asc").stdout == "y[99] = 198\n"
    report = cli("check", "examples/scale.asc", "-DFORGET_A_FLAG").stderr
    assert ": error: race: " in report
    assert all(report in (ROOT / page).read_text() for page in ("README.md", "docs/checker.md"))


def test_every_link_leads_somewhere():
    for page in PAGES:
        for path, anchor in re.findall(r"(?<!\[)\]\(([\w./-]*)#?([\w-]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
                assert anchor in anchors, f"{page.name}: {path}#{anchor}"


def test_the_programs_print_what_their_comments_say(cli, tmp_path):
    programs = [code for _, _, code in blocks("cpp") if "int main" in code]
    assert programs
    for code in programs:
        (tmp_path / "program.asc").write_text(code)
        result = cli("check", "program.asc", "--auto-sync", "off")
        assert (result.stdout, result.stderr) == (re.search(r"printf.*// (.*\n)", code)[1], "")


# What the fragments take for granted, and what those with one of these words mean by the same names.
GIVEN = """
#include "kukri/kukri.hpp"
#include "kukri/gemm/tiling/generator.hpp"
using namespace kukri;
using Arch::Target;
int64_t m, n, k, ldb, batch, heads, kvHeads, queries, keys, dim, channels, outChannels, bytesPerRow, groupSize, count,
    groups, hidden, depth;
half *a, *b, *c, *x, *w, *w1, *y, *w2, *out, *filter, *scales, *zeros;
float *bias, *slopes, *scale, *weight, *tokenScale, *channelScale;
uint8_t* bits;
int32_t* sizes;
Stream stream;
"""
GIVEN_WITH = {
    "AttentionShape": "half *q, *k, *v;",
    "alibi": "Attention<Target, float>::Arguments operands;",
    "LikeResult": "ConvShape shape; extern PackedFilter<Target, half> packed;",
    "W8A8": "int8_t *x, *w;",
    "W4A16": "Int4x2* w;",
    "Mx<": "Float8E4M3 *x, *w; Float8E8M0 *xScales, *wScales; bfloat16_t* y;",
}


@pytest.mark.parametrize("arch", [2201, 3510])
def test_the_fragments_of_cpp_compile(arch):
    source = GIVEN
    for index, (page, line, code) in enumerate(blocks("cpp")):
        if "int main" in code or ("Mx<" in code) != (arch == 3510):
            continue
        given = "".join(names for word, names in GIVEN_WITH.items() if word in code)
        body = f'\n#line {line} "{page}"\n{code}'
        body = body if re.search("^struct|__global__", code, re.MULTILINE) else f"void Run() {{{body}}}"
        source += f"namespace block{index} {{ {given} {body} }}\n"
    includes = [f"-I{ROOT / directory}/include" for directory in (".", "sim", "simd")]
    command = ["clang++", "-std=c++17", "-fsyntax-only", "-w", f"-DKUKRI_ARCH={arch}", *includes, "-xc++", "-"]
    result = subprocess.run(command, input=source, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


GIVEN_IN_PYTHON = """
import torch, kukri
x = w = gate = activations = weights = torch.ones(128, 128)
a = b = x.half()
bias, q, k, v = torch.ones(128), *torch.ones(3, 1, 2, 8, 16)
model = torch.nn.Sequential(torch.nn.Linear(128, 128))
"""
GIVEN_IN_PYTHON_WITH = {"conv2d": "x, w = torch.ones(1, 3, 8, 8), torch.ones(128, 3, 3, 3)", "my_gemm": "bias = a[0]"}
RUN_ELSEWHERE = ("README.md", "projects.md", "mindspore.md")


def test_the_fragments_of_python_run(cli, tmp_path):
    assert cli("new", "my_gemm").returncode == 0
    script = ""
    for page, _, code in blocks("python"):
        given = "\n".join(names for word, names in GIVEN_IN_PYTHON_WITH.items() if word in code)
        script += "" if page.name in RUN_ELSEWHERE else f"{GIVEN_IN_PYTHON}{given}\n{code}"
    result = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert float(result.stdout) > 0
