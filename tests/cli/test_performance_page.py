"""What `make performance` does with the benchmarks' output. Nothing here is timed."""

import importlib
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

ROOT = Path(__file__).parent.parent.parent
PRINTED = """### int8, threads: 1

| shape | peer | ratio |
|---|--:|--:|
| a<b  |  4 | 0.50 |
| alone | - | - |
| wide | 1 | 8.00 |
"""


@pytest.fixture
def module(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "bench")
    return lambda name: importlib.import_module(f"performance.{name}")


def test_losses_reach_the_table_and_the_plot(module):
    (printed,) = module("commands").tables_in(PRINTED)
    assert module("page").summary(printed.ratios()) == "**2.00**, 0.50 (a<b)"
    picture = ElementTree.fromstring(module("plot").drawn({printed.title: {"one": printed.ratios()}}))
    assert {"a<b", "0.5", "8.0"} <= set(picture.itertext())


def test_only_the_named_table_is_rewritten(module, tmp_path):
    page = tmp_path / "page.md"
    page.write_text("<!-- a -->\nold\n<!-- end -->\nprose\n<!-- b -->\nold\n<!-- end -->\n")
    module("page").rewrite("a", "\\1\n", page)
    assert page.read_text() == "<!-- a -->\n\\1\n\n<!-- end -->\nprose\n<!-- b -->\nold\n<!-- end -->\n"


def test_the_page_has_every_table(module):
    for name in ("against_blas", "against_pytorch", "modelled", "own_costs"):
        module(name)
    filled = re.findall(r"<!-- (\w+) -->\n[^<\n]", module("page").PAGE.read_text())
    assert sorted(filled) == sorted(module("page").TABLES)
