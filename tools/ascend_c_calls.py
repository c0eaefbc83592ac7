#!/usr/bin/env python3
"""Prints docs/ascend-c-calls.md: the functions and classes that the virtual NPU's headers declare, header by header."""

import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
INCLUDE = ROOT / "sim/include"
HEADERS = ("kernel_operator.h", "acl/acl.h", "aclnn/acl_meta.h", "tiling/tiling_api.h", "tikicpulib.h")
SOURCE = "".join(f'#include "{header}"\n' for header in HEADERS)
# By the header's directory.
SECTIONS = {"ascendc": "Basic calls", "vector": "Vector unit", "high_level": "High-level calls", "host": "Host"}
SHARED_BASES = {"Arena": "TPipe and TBufPool"}
PREFACE = """\
# Ascend C calls

What the virtual NPU supports. Any other name is a compile error; [Virtual NPU](virtual-npu.md#limits) lists the modes
that these calls lack. `tools/ascend_c_calls.py` writes this page from the headers.
"""

NODE = re.compile(r"^([|` ]*)-(\w+) ")
PLACE = re.compile(r"[< ](/[^:<>]+):\d+:\d+")
FUNCTION = re.compile(r" ([A-Za-z_]\w*) '[^']*\(")
CLASS = re.compile(r" class (\w+) definition")


def declarations() -> Iterator[tuple[Path, str, str]]:
    """Yields (header, class or "", function) from clang's syntax tree, which names a file only where it changes."""
    flags = ["-std=c++17", f"-I{INCLUDE}", f"-I{ROOT / 'simd/include'}", "-x", "c++"]
    # Preprocessed first, so that what a macro declares belongs to the place of its use.
    text = subprocess.check_output(["clang++", *flags, "-E", "-"], input=SOURCE, text=True)
    tree = subprocess.check_output(
        ["clang++", *flags, "-fsyntax-only", "-Xclang", "-ast-dump", "-"], input=text, text=True
    )
    file = ""
    scopes: list[str] = []
    private_below = len(tree)
    for line in tree.splitlines():
        file = (PLACE.findall(line.split("'")[0]) or [file])[-1]
        if not (node := NODE.match(line)):
            continue
        depth, kind = len(node[1]) // 2, node[2]
        scopes[depth:] = [line]
        if depth < private_below or (kind == "AccessSpecDecl" and depth == private_below):
            private_below = depth if kind == "AccessSpecDecl" and not line.endswith("public") else len(tree)
        if kind not in ("FunctionDecl", "CXXMethodDecl") or depth >= private_below or not file.startswith(str(INCLUDE)):
            continue
        ours = any("NamespaceDecl" in scope and scope.endswith((" kukri", " detail")) for scope in scopes)
        owners = [match[1] for scope in scopes if (match := CLASS.search(scope))]
        owner = owners[0] if owners else ""
        name = FUNCTION.search(line)
        if not name or " implicit " in line or "operator" in line or (kind == "CXXMethodDecl" and not owner):
            continue
        if not ours or owner in SHARED_BASES:
            yield Path(file), SHARED_BASES.get(owner, owner), name[1]


def summary(header: Path) -> str:
    comment = " ".join(line[3:] for line in header.read_text().split("#pragma")[0].splitlines())
    return comment.split(". ")[0].strip().rstrip(".")


def page() -> str:
    names: dict[Path, dict[str, set[str]]] = {}
    for header, owner, name in declarations():
        names.setdefault(header, {}).setdefault(owner, set()).add(name)
    rows: dict[str, list[str]] = {section: [] for section in SECTIONS.values()}
    for header, owners in sorted(names.items()):
        section = SECTIONS.get(header.parent.name, "Host")
        groups = [(f"**{owner}**: " if owner else "") + ", ".join(sorted(owners[owner])) for owner in sorted(owners)]
        rows[section].append(f"| {summary(header)} | {'<br>'.join(groups)} |\n")
    return PREFACE + "".join(f"\n## {title}\n\n| Topic | Calls |\n|---|---|\n{''.join(rows[title])}" for title in rows)


if __name__ == "__main__":
    print(page(), end="")
