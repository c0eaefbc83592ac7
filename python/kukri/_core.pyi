from collections.abc import Callable, Mapping, Sequence
from typing import Any

version: str

class InputSpec:
    name: str
    optional: bool

class AttributeSpec:
    name: str
    default: bool | int | float | str | list[int]
    help: str

class Operator:
    name: str
    summary: str
    inputs: list[InputSpec]
    attributes: list[AttributeSpec]
    positional: list[str]
    input_types: list[list[str]]
    def run(
        self,
        inputs: Sequence[tuple[Any, str] | None],
        attributes: Mapping[str, bool | int | float | str | list[int]],
        target: str,
        chip: str,
        allocate: Callable[[list[int], str], tuple[Any, Any]],
        /,
    ) -> list[Any]: ...

def operators() -> list[Operator]: ...
def parse_dtype(name: str, owner: str, /) -> str: ...
def set_num_threads(threads: int) -> None: ...
def get_num_threads() -> int: ...
