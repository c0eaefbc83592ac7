#!/usr/bin/env python3
"""Runs clang-tidy over a build's compile commands.

Most of its time goes into the standard headers, so the sources of a target are read as one. Those whose private names
clash with an earlier one's then fail to compile, and are read again in a batch of their own.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MOST_IN_A_BATCH = 24
# These bring in the headers of each chip, so they are read once for each.
ON_EVERY_CHIP = ROOT / "tests/chips"

Batch = tuple[tuple[str, ...], list[str]]  # flags and sources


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
    batches = [
        (flags, sources[first : first + MOST_IN_A_BATCH])
        for flags, sources in by_flags.items()
        for first in range(0, len(sources), MOST_IN_A_BATCH)
    ]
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
    if 0 in blamed:
        middle = len(sources) // 2
        return findings((flags, sources[:middle])) + findings((flags, sources[middle:]))
    again = [sources[i] for i in sorted(blamed)]
    kept = [one for one in found if one not in errors and not any(source in one for source in again)]
    return kept + findings((flags, again))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a directory with compile_commands.json")
    parser.add_argument("--only", default="", help="a regular expression that sources must match")
    arguments = parser.parse_args()
    chosen = [
        (flags, [s for s in sources if re.search(arguments.only, s)]) for flags, sources in batches_of(arguments.build)
    ]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        found = {one for some in pool.map(findings, (batch for batch in chosen if batch[1])) for one in some}
    print("".join(sorted(found)), end="")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
