#!/usr/bin/env python3
"""Fits the constants that sim/chips/910B1.toml marks as fitted, and measures the error on families left out of the fit.

It minimises a robust sum of the rows' errors in log time, by Gauss-Newton steps with one set of slopes.
"""

import argparse

import numpy as np
from numpy.typing import NDArray
from report import summary
from rows import Row, constants_of, load_rows, model_all

Vector = NDArray[np.float64]

# Round guesses that owe nothing to the rows. A constant that no row bears on falls back to its guess.
GUESSES = {
    "sync.cross_core_ns": 200,
    "global.hit_ns": 100,
    "global.miss_ns": 200,
    "memory.hbm_read_tb_s": 1.8,
    "memory.hbm_write_tb_s": 1.8,
    "memory.same_line_l2_ns": 0.05,
    "memory.same_line_hbm_ns": 0.05,
    "matmul.setup_cycles": 1000,
    "matmul.runtime_setup_cycles": 1000,
}
GUESS_WEIGHT = 0.01  # a factor of e from the guess costs as much as 1% on one row
OUTLIER = 0.05  # errors beyond this count by their size, not its square
NUDGE = 0.08
REFINEMENTS = 2


def constants(logs: Vector) -> dict[str, float]:
    return {name: float(f"{value:.3g}") for name, value in zip(GUESSES, np.exp(logs), strict=True)}


def residuals(rows: list[Row], logs: Vector) -> Vector:
    return np.log1p([result.error for result in model_all(rows, constants(logs))])


def solve(logs: Vector, errors: Vector, slopes: Vector) -> Vector:
    """The best constants, if errors were linear in them."""
    pull = GUESS_WEIGHT * (np.log(list(GUESSES.values())) - logs)
    step = np.zeros_like(logs)
    for _ in range(20):
        weights = np.sqrt(OUTLIER / np.maximum(OUTLIER, np.abs(errors + slopes @ step)))
        system = np.vstack([slopes * weights[:, None], GUESS_WEIGHT * np.eye(len(logs))])
        step = np.linalg.lstsq(system, np.concatenate([-errors * weights, pull]))[0]
    return logs + step


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=2, help="0 keeps the chip file's values")
    steps = parser.parse_args().steps
    rows = load_rows("a2")
    current = constants_of("910B1")
    logs = np.log([current[section][key] for section, key in (name.split(".") for name in GUESSES)])
    errors = residuals(rows, logs)
    slopes = np.stack([(residuals(rows, logs + nudge) - errors) / NUDGE for nudge in NUDGE * np.eye(len(logs))], axis=1)
    for _ in range(steps):
        logs = solve(logs, errors, slopes)
        errors = residuals(rows, logs)
        print(constants(logs), summary(list(np.expm1(errors))), sep="\n", flush=True)

    print("\nEach family, with the constants fitted to the others alone:")
    held_out: list[float] = []
    for family in dict.fromkeys(row.family for row in rows):
        others = np.array([row.family != family for row in rows])
        fitted = solve(logs, errors[others], slopes[others])
        for _ in range(REFINEMENTS):
            fitted = solve(fitted, residuals([row for row in rows if row.family != family], fitted), slopes[others])
        own = list(np.expm1(residuals([row for row in rows if row.family == family], fitted)))
        held_out += own
        print(f"{family:<8}{summary(own)}\n        {constants(fitted)}", flush=True)
    print(f"{'all':<8}{summary(held_out)}")


if __name__ == "__main__":
    main()
