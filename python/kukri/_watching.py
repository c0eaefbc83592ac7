"""The checker and the timing model, for the calls on the virtual NPU inside a ``with`` block."""

import html
import os
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from kukri import _core

_MOST_TIMELINES = 32
_REPORTS = {"html": _core.html_report, "json": _core.json_report, "trace": _core.trace_report}


class CheckError(RuntimeError):
    """What the checker found. Its text is the report, and `findings` has each part of that."""

    findings: list[str]


@dataclass(eq=False)
class _Check:
    auto_sync: bool


class Profile:
    """The launches inside a `profile` block. Every time is modelled. A notebook shows their timelines."""

    def __init__(self, timing_only: bool, timelines: int) -> None:
        self.kernels: list[_core.KernelProfile] = []
        self._timing_only, self._timelines = timing_only, timelines

    @property
    def time_us(self) -> float:
        return sum((kernel.time_us for kernel in self.kernels), 0.0)

    def report(self, format: str = "html") -> str:
        """As `kukri profile` writes it: html, json or trace."""
        if format not in _REPORTS:
            raise ValueError(f"format is {format!r}; it must be html, json or trace")
        shown = [kernel for kernel in self.kernels if kernel.has_timeline] if format == "html" else []
        return _REPORTS[format](shown or self.kernels)

    def save(self, path: str | os.PathLike[str], format: str | None = None) -> None:
        """Writes the report, by default in the format that the file's suffix names."""
        file = Path(path)
        partial = file.with_name(f".{file.name}.{os.getpid()}")
        try:
            partial.write_text(self.report(format or file.suffix[1:].lower()), encoding="utf-8")
            partial.replace(file)
        finally:
            partial.unlink(missing_ok=True)

    def __repr__(self) -> str:
        return f"<kukri.Profile: {len(self.kernels)} launches on sim, {self.time_us:.1f} us modelled>"

    def __str__(self) -> str:
        return "".join(map(str, self.kernels)) or repr(self)

    def _repr_html_(self) -> str | None:
        if not self.kernels:
            return None
        # A frame of its own keeps the page's styles and script apart from the notebook's.
        page = html.escape(self.report())
        return (
            f'<iframe sandbox="allow-scripts" style="width: 100%; height: 720px; border: 0" srcdoc="{page}"></iframe>'
        )


_Block = TypeVar("_Block", _Check, Profile)
_open: dict[int | None, tuple[_Check | Profile, ...]] = {}


@contextmanager
def _opened(block: _Block) -> Iterator[_Block]:
    thread: int = threading.get_ident()
    _open[thread] = (*_open.get(thread, ()), block)
    try:
        yield block
    finally:
        _open[thread] = tuple(other for other in _open[thread] if other is not block)


def _blocks(kind: type[_Block]) -> list[_Block]:
    """This thread's, or if it has none, the main thread's, which may have handed it the work."""
    for thread in (threading.get_ident(), threading.main_thread().ident):
        if blocks := [block for block in _open.get(thread, ()) if isinstance(block, kind)]:
            return blocks
    return []


@contextmanager
def check(*, auto_sync: bool = True) -> Iterator[None]:
    """Runs each call on `sim` under the checker. One that has a finding raises `CheckError`.

    With `auto_sync`, the barriers and flags that the vendor's compiler inserts by default are assumed.
    """
    with _opened(_Check(bool(auto_sync))):
        yield


@contextmanager
def profile(*, timing_only: bool = False, timeline: bool = True) -> Iterator[Profile]:
    """Models the time of each call on `sim`. With `timing_only` no data moves, and the results mean nothing."""
    with _opened(Profile(bool(timing_only), _MOST_TIMELINES if timeline else 0)) as block:
        yield block


def wanted() -> tuple[bool, bool | None, tuple[bool, bool] | None]:
    """For the next call: whether Ctrl-C stops it, how it is checked, and how it is profiled."""
    checks, profiles = _blocks(_Check), _blocks(Profile)
    timing = any(p._timing_only for p in profiles), any(len(p.kernels) < p._timelines for p in profiles)
    return (
        threading.current_thread() is threading.main_thread(),
        checks[-1].auto_sync if checks else None,
        timing if profiles else None,
    )


def record(op: str, errors: list[str], remarks: list[str], kernels: list[_core.KernelProfile]) -> None:
    for block in _blocks(Profile):
        block.kernels += kernels
    if errors:
        error = CheckError(f"the checker found this in {op}:\n{''.join(errors + remarks).rstrip()}")
        error.findings = errors + remarks
        raise error
    for remark in remarks:
        warnings.warn(remark.rstrip(), RuntimeWarning, stacklevel=3)
