#!/usr/bin/env python3
"""Checks that sources stay within the C++ that the vendor's compiler takes in device code.

The virtual NPU is built by an ordinary compiler, which accepts much more. Like the vendor's, this makes three passes
over each file: for the host, for cube cores and for vector cores.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent

POINTER = "kernel pointer"
PASSES = ("host", "cube", "vector")
CORES = {"2201": "220", "3510": "310", "1001": "100"}
COMMON = [
    *("-x", "cuda", "-std=c++17", "-nocudainc", "-nocudalib", "--cuda-path=/nonexistent"),
    *("-Xclang", "-fno-cuda-host-device-constexpr", "-Werror=noderef", "-Wno-unknown-cuda-version", "-Wno-cuda-compat"),
    *("-include", str(HERE / "prelude.hpp")),
    *(f"-I{ROOT / part}" for part in ("include", "sim/include", "simd/include", "ops/include", "ops/src")),
]


def flags_of(arch: str, name: str) -> list[str]:
    if name == "host":
        return [*COMMON, f"-DKUKRI_ARCH={arch}", "--cuda-host-only"]
    # The 910's one core has both units.
    units = ["CUBE", "VEC"] if arch == "1001" else ["CUBE" if name == "cube" else "VEC"]
    macros = [f"KUKRI_ARCH={arch}", f"__NPU_ARCH__={arch}", f"__CCE_AICORE__={CORES[arch]}"]
    macros += [f"__DAV_{core}{unit}__" for unit in units for core in ("", f"C{CORES[arch]}_")]
    return [*COMMON, "--cuda-device-only", *(f"-D{macro}" for macro in macros)]


def run(command: list[str]) -> tuple[int, str]:
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    return result.returncode, result.stdout + result.stderr


def find_problems(source: str, flags: list[str], device: bool) -> list[str]:
    if not device:
        status, output = run(["clang++", "-fsyntax-only", *flags, source])
        return [output] if status != 0 else []

    status, output = run(["clang-query", "-f", str(HERE / "rules.query"), source, "--", *flags])
    if status != 0 or re.search(r"^\S.*: (fatal )?error: ", output, re.MULTILINE):
        return [output]
    matches = re.findall(r'^(.+?:\d+):\d+: note: "(.+)" binds here', output, re.MULTILINE)
    problems = [f"{place}: error: device code may not use {what}" for place, what in matches if what != POINTER]
    for place, declaration in re.findall(
        rf'^(.+?:\d+):\d+: note: "{POINTER}"(?:.*\n)+?Binding for .*\n(.*)', output, re.MULTILINE
    ):
        if not re.search(r"address_space\(1\)|__gm__", declaration):
            problems.append(f"{place}: error: a kernel takes __gm__ pointers, not a host or on-chip pointer")

    _, output = run(
        ["clang-tidy", "--config={Checks: '-*,misc-no-recursion', HeaderFilterRegex: '.*'}", source, "--", *flags]
    )
    cycles = re.findall(r"^(.+?:\d+):\d+: warning: function .* recursive call chain.*\n(.*)", output, re.MULTILINE)
    on_device = re.compile(r"__aicore__|KUKRI_(HOST_)?DEVICE")
    problems += [
        f"{place}: error: device code may not use recursion" for place, line in cycles if on_device.search(line)
    ]
    return sorted(set(problems))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+")
    parser.add_argument("-D", dest="defines", action="append", default=[])
    parser.add_argument("--pass", dest="passes", action="append", choices=PASSES)
    parser.add_argument("--arch", choices=CORES, default="2201")
    args = parser.parse_args()

    def check(job: tuple[str, str]) -> list[str]:
        source, name = job
        flags = [*flags_of(args.arch, name), *(f"-D{define}" for define in args.defines)]
        with tempfile.TemporaryDirectory() as directory:
            # clang refuses both qualifiers on one function, so it is given a copy with only the first.
            copy = Path(directory, Path(source).name)
            copy.write_bytes(
                re.sub(rb"(?<=__global__ )__aicore__|__aicore__(?= __global__)", b"", Path(source).read_bytes())
            )
            problems = find_problems(str(copy), [*flags, "-iquote", str(Path(source).parent)], name != "host")
            return [f"{problem.replace(str(copy), source)} [{name} pass]" for problem in problems]

    jobs = [(source, name) for source in args.sources for name in args.passes or PASSES]
    with ThreadPoolExecutor(2) as pool:
        problems = [problem for found in pool.map(check, jobs) for problem in found]
    for problem in problems:
        print(problem, file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
