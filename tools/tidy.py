#!/usr/bin/env python3
"""Runs clang-tidy over a build's compile commands.

Most of its time goes into the standard headers, so sources of one target whose private names differ are read as one.
Any that then fails to compile is read again alone.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MOST_IN_A_BATCH = 24
DEFINED = re.compile(
    r"^(?:(?:struct|class|using|enum(?: class)?) (\w+)|(?!namespace)\w[^=(\n]*[ &*](\w+) ?[({=\[])", re.MULTILINE
)
# These bring in the headers of each chip, so they are read once for each.
ON_EVERY_CHIP = ROOT / "tests/chips"

Batch = tuple[tuple[str, ...], list[str]]  # flags and sources


def without_clashes(sources: list[str]) -> list[list[str]]:
    groups: list[tuple[list[str], set[str], set[str]]] = []
    for source in sources:
        text = Path(source).read_text()
        names = {kind or other for kind, other in DEFINED.findall(text)} - {"namespace"}
        opened = set(re.findall(r"^using namespace (.*);", text, re.MULTILINE))
        for members, taken, used in groups:
            if len(members) < MOST_IN_A_BATCH and used == opened and not names & taken:
                members.append(source)
                taken |= names
                break
        else:
            groups.append(([source], names, opened))
    return [members for members, _, _ in groups]


def batches_of(build: Path) -> list[Batch]:
    by_flags: dict[tuple[str, ...], list[str]] = {}
    seen = set()
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"])
        ours = source.is_relative_to(ROOT) and not source.is_relative_to(ROOT / ".env")
        if not ours or (source in seen and not source.is_relative_to(ON_EVERY_CHIP)):
            continue
        seen.add(source)
        words = shlex.split(entry["command"])
        by_flags.setdefault(tuple(words[1 : words.index("-o")]), []).append(str(source))
    batches = [(flags, group) for flags, sources in by_flags.items() for group in without_clashes(sources)]
    return sorted(batches, key=lambda batch: -len(batch[1]))


def diagnostics(flags: tuple[str, ...], sources: list[str]) -> list[str]:
    """Each with its notes."""
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as joined:
        joined.write("".join(f'#include "{source}" // NOLINT\n' for source in sources))
        joined.flush()
        command = ["clang-tidy", "--quiet", f"--config-file={ROOT / '.clang-tidy'}"]
        # Shadowing is the compiler's to report: here a name may be another file's.
        more = ["-ferror-limit=0", "-Wno-shadow"]
        main = joined.name if len(sources) > 1 else sources[0]
        result = subprocess.run([*command, main, "--", *flags, *more], capture_output=True, text=True, check=False)
    found = re.split(r"^(?=(?:\S+:\d+:\d+: )?error: )", result.stdout, flags=re.MULTILINE)[1:]
    return found if found or result.returncode == 0 else [f"error: clang-tidy failed on {sources}\n{result.stderr}"]


def findings(batch: Batch) -> list[str]:
    flags, sources = batch
    found = diagnostics(flags, sources)
    errors = [one for one in found if "[clang-diagnostic-error]" in one]
    if not errors or len(sources) == 1:
        return found
    # Of the sources that an error names, the one that comes last has caused it.
    blamed = {max((i for i, source in enumerate(sources) if source in error), default=0) for error in errors}
    again = sources if 0 in blamed else [sources[i] for i in sorted(blamed)]
    kept = [one for one in found if one not in errors and not any(source in one for source in again)]
    return kept + [one for source in again for one in diagnostics(flags, [source])]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a directory with compile_commands.json")
    parser.add_argument("--only", default="", help="a regular expression that sources must match")
    arguments = parser.parse_args()
    chosen = [
        (flags, [s for s in sources if re.search(arguments.only, s)]) for flags, sources in batches_of(arguments.build)
    ]
    found: set[str] = set()

    def check(batch: Batch) -> None:
        start = time.monotonic()
        new = set(findings(batch)) - found
        found.update(new)
        first = Path(batch[1][0]).relative_to(ROOT)
        print(
            f"{''.join(sorted(new))}tidied {len(batch[1])} from {first} in {time.monotonic() - start:.0f} s", flush=True
        )

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(check, (batch for batch in chosen if batch[1])))
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
