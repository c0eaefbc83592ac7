#!/usr/bin/env python3
"""Prints modelled against measured time for each published row, and plots them."""

import argparse
import itertools
import math
import statistics
from collections.abc import Sequence
from pathlib import Path

from rows import HERE, Result, load_rows, model_all

SHORT_US = 100
DISTINCT = 1.1  # two times closer than this have no order to get right


def summary(errors: Sequence[float]) -> str:
    sizes = sorted(abs(error) for error in errors)
    within = sum(size <= 0.2 for size in sizes)
    return f"median error {statistics.median(sizes):.1%}, {within} of {len(sizes)} within 20%, worst {sizes[-1]:.1%}"


def pairs(results: Sequence[Result]) -> list[tuple[Result, Result]]:
    """Of one problem, with the clearly faster schedule first."""
    return [
        (fast, slow)
        for fast, slow in itertools.permutations(results, 2)
        if fast.row.problem == slow.row.problem and slow.row.measured > DISTINCT * fast.row.measured
    ]


def print_table(results: Sequence[Result]) -> None:
    print(f"{'row':<22}{'measured us':>13}{'modelled us':>13}{'error':>8}  pipes: measured/modelled")
    for result in results:
        row = result.row
        pipes = "  ".join(f"{pipe} {time:.4g}/{result.pipes[pipe]:.4g}" for pipe, time in row.pipes.items())
        print(f"{row.name:<22}{row.measured:>13.2f}{result.modelled:>13.2f}{result.error:>+8.1%}  {pipes}")


def print_summary(results: Sequence[Result]) -> None:
    print(f"\nAll rows: {summary([result.error for result in results])}")
    if short := [result.error for result in results if result.row.measured < SHORT_US]:
        print(f"Under {SHORT_US} us: {summary(short)}")
    # A pipe that is hardly used is published with its waits in it.
    if busy := [r.pipes[p] / time - 1 for r in results for p, time in r.row.pipes.items() if time > r.row.measured / 4]:
        print(f"Pipes that are busy a quarter of the time or more: {summary(busy)}")
    wrong = [(fast, slow) for fast, slow in pairs(results) if fast.modelled >= slow.modelled]
    print(f"Ranked as published: {len(pairs(results)) - len(wrong)} of {len(pairs(results))} pairs of schedules")
    for fast, slow in wrong:
        print(f"  {fast.row.name} should be faster than {slow.row.name}")


def plot(results: Sequence[Result]) -> str:
    """Error against measured time, as SVG."""
    colours = ["#0969da", "#e16f24", "#1a7f37", "#8250df", "#cf222e", "#1b9aaa", "#bf8700"]
    families = dict(zip(dict.fromkeys(result.row.family for result in results), itertools.cycle(colours)))
    reach = max(0.3, *(abs(result.error) + 0.02 for result in results))

    def x(microseconds: float) -> float:
        return 60 + 90 * (math.log10(microseconds) - 0.5)

    def y(error: float) -> float:
        return 150 - 130 * error / reach

    marks = ['<rect width="720" height="330" fill="#fff"/>']
    marks.append(f'<rect x="60" y="{y(0.08):.1f}" width="540" height="{y(-0.08) - y(0.08):.1f}" fill="#eef4ee"/>')
    for error in (-0.2, -0.08, 0, 0.08, 0.2):
        marks.append(f'<path d="M60 {y(error):.1f}h540" stroke="#bbb"/>')
        marks.append(f'<text x="54" y="{y(error) + 4:.1f}" text-anchor="end">{error:+.0%}</text>')
    for power, label in enumerate(("10 µs", "100 µs", "1 ms", "10 ms", "100 ms", "1 s"), 1):
        marks.append(f'<text x="{x(10**power):.1f}" y="296" text-anchor="middle">{label}</text>')
    marks.append('<text x="330" y="318" text-anchor="middle">Error of the model against the published time</text>')
    for result in results:
        place = f'cx="{x(result.row.measured):.1f}" cy="{y(result.error):.1f}"'
        colour = families[result.row.family]
        marks.append(f'<circle {place} r="4" fill="{colour}" opacity=".75"><title>{result.row.name}</title></circle>')
    for index, (family, colour) in enumerate(families.items()):
        marks.append(f'<text x="620" y="{90 + 20 * index}" fill="{colour}">● {family}</text>')
    frame = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 330" font-family="sans-serif" font-size="12">'
    return "\n".join([frame, *marks, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--generation", choices=("a2", "a5"), default="a2", help="a5 is the 950")
    parser.add_argument("--only", default="", help="rows whose id has this text")
    parser.add_argument("--plot", type=Path, default=HERE.parent / "build/calibration.svg")
    arguments = parser.parse_args()
    rows = [row for row in load_rows(arguments.generation) if arguments.only in row.name]
    if not rows:
        parser.error(f"no row's id has {arguments.only!r} in it")
    results = model_all(rows, {})
    print_table(results)
    print_summary(results)
    arguments.plot.write_text(plot(results), encoding="utf-8")
    print(f"The plot is in {arguments.plot}")


if __name__ == "__main__":
    main()
