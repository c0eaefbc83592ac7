"""The page, and the Markdown of its tables. Each stands between `<!-- NAME -->` and `<!-- end -->`."""

import re
import statistics
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGE = ROOT / "docs/performance.md"
TABLES: dict[str, Callable[[], str]] = {}

Ratios = dict[str, float]  # our speed over a peer's, by case


def on_the_page(measure: Callable[[], str]) -> Callable[[], str]:
    TABLES[measure.__name__] = measure
    return measure


def save(path: Path, text: str) -> None:
    draft = path.with_suffix(".draft")
    draft.write_text(text, encoding="utf-8")
    draft.replace(path)


def rewrite(name: str, text: str, page: Path = PAGE) -> None:
    mark = f"<!-- {name} -->\n"
    old = page.read_text(encoding="utf-8")
    written, count = re.subn(f"{mark}.*?<!-- end -->", lambda _: f"{mark}{text}\n<!-- end -->", old, flags=re.DOTALL)
    if count != 1:
        raise SystemExit(f"{page} has {count} places for the table {name}")
    save(page, written)


def table(heading: Sequence[str], rows: Iterable[Sequence[object]], labels: int = 1) -> str:
    """The first `labels` columns are text, and the rest figures."""
    lines = ["| " + " | ".join(map(str, row)) + " |" for row in (heading, *rows)]
    lines.insert(1, "|" + "---|" * labels + "--:|" * (len(heading) - labels))
    return "\n".join(lines) + "\n"


def summary(ratios: Ratios) -> str:
    if not ratios:
        return "no peer"
    worst = min(ratios, key=ratios.__getitem__)
    return f"**{statistics.geometric_mean(ratios.values()):.2f}**, {ratios[worst]:.2f} ({worst})"
