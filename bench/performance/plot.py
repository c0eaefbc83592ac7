"""Ratios to a peer as SVG: a row for each case, a panel for each type, and a colour for each series."""

import html
import math

from .page import PAGE, Ratios, save

Panels = dict[str, dict[str, Ratios]]

COLOURS = ("#0969da", "#e16f24", "#1a7f37", "#8250df")
TICKS = (0.5, 0.7, 1, 1.4, 2)
MARGIN, PANEL, GAP, ROW, TOP = 190, 210, 30, 16, 30


def drawn(panels: Panels) -> str:
    cases = list(dict.fromkeys(case for series in panels.values() for ratios in series.values() for case in ratios))
    bottom = TOP + ROW * len(cases)
    width, height = MARGIN + (PANEL + GAP) * len(panels), bottom + 50

    def text(x: float, y: float, words: str, anchor: str = "middle", colour: str = "#222") -> str:
        return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}">{html.escape(words)}</text>'

    def x(panel: int, ratio: float) -> float:
        share = math.log(ratio / TICKS[0]) / math.log(TICKS[-1] / TICKS[0])
        return MARGIN + (PANEL + GAP) * panel + PANEL * min(max(share, 0), 1)

    def y(case: str) -> float:
        return TOP + ROW * (cases.index(case) + 0.5)

    marks = [f'<rect width="{width}" height="{height}" fill="#fff"/>']
    marks += [text(MARGIN - 10, y(case) + 4, case, "end") for case in cases]
    for panel, (title, series) in enumerate(panels.items()):
        left = x(panel, TICKS[0])
        marks.append(f'<path d="M{left:.0f} {TOP}H{x(panel, 1):.0f}V{bottom}H{left:.0f}" fill="#fdeeee"/>')
        marks += [f'<path d="M{left:.0f} {y(case):.0f}h{PANEL}" stroke="#e4e4e4"/>' for case in cases]
        marks.append(text(x(panel, 1), TOP - 10, title))
        for tick in TICKS:
            marks.append(f'<path d="M{x(panel, tick):.0f} {TOP}V{bottom}" stroke="#bbb"/>')
            marks.append(text(x(panel, tick), bottom + 15, {TICKS[0]: "≤", TICKS[-1]: "≥"}.get(tick, "") + f"{tick}"))
        for ratios, colour in zip(series.values(), COLOURS, strict=False):
            for case, ratio in ratios.items():
                place = f'cx="{x(panel, ratio):.0f}" cy="{y(case):.0f}"'
                marks.append(f'<circle {place} r="4" fill="{colour}" opacity=".75"><title>{ratio}</title></circle>')
    for index, name in enumerate(next(iter(panels.values()))):
        marks.append(text(MARGIN + 150 * index, bottom + 40, f"● {name}", "start", COLOURS[index]))
    frame = f'width="{width}" viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>', *marks, "</svg>\n"])


def plotted(name: str, panels: Panels) -> str:
    """Saves the picture, and returns the Markdown that shows it."""
    save(PAGE.parent / f"images/{name}.svg", drawn(panels))
    return f"\n![Each case's speed over its peer's; losses lie in the shaded half](images/{name}.svg)\n"
