from collections.abc import Sequence
from pathlib import Path
from typing import Any

version: str
most_fused_terms: int

class InputSpec:
    name: str
    optional: bool

class AttributeSpec:
    name: str
    default: bool | int | float | str | list[int]
    help: str
    words: list[str]
    required: bool

class Operator:
    name: str
    summary: str
    inputs: list[InputSpec]
    outputs: list[str]
    attributes: list[AttributeSpec]
    positional: list[str]
    on_cpu: bool
    input_types: list[list[str]]

class Call:
    outputs: list[tuple[str, list[int]]]
    workspace_bytes: int
    checks_values: bool
    def copy_for(self, index: int, /) -> tuple[str, list[int]] | None: ...
    def check_values(self, inputs: Sequence[int], /) -> None: ...
    def enqueue(self, inputs: Sequence[int], outputs: Sequence[int], workspace: int, stream: int, /) -> None: ...

class Function:
    def __init__(self, op: Operator, names: Sequence[str], positional: Sequence[int], target: str, /) -> None: ...
    def run(self, args: tuple[Any, ...], kwargs: dict[str, Any], dispatched: bool, /) -> Any: ...
    def infer(self, kwargs: dict[str, Any], /) -> list[tuple[str, list[int]]]: ...
    def on_card(self, kwargs: dict[str, Any], /) -> Call: ...
    def name(self, args: tuple[Any, ...], kwargs: dict[str, Any], /) -> dict[str, Any]: ...

class KernelProfile:
    name: str
    chip: str
    time_us: float
    has_timeline: bool
    pipes: dict[str, float]

def json_report(kernels: Sequence[KernelProfile], /) -> str: ...
def trace_report(kernels: Sequence[KernelProfile], /) -> str: ...
def html_report(kernels: Sequence[KernelProfile], /) -> str: ...
def operators() -> list[Operator]: ...
def open_library(path: Path, /) -> list[Operator]: ...
def cache_root() -> Path | None: ...
def parse_dtype(name: str, owner: str, /) -> str: ...
def set_num_threads(threads: int) -> None: ...
def get_num_threads() -> int: ...
