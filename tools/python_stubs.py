#!/usr/bin/env python3
"""Prints python/kukri/_catalogue.pyi, the types of the installed catalogue's functions."""

from inspect import Parameter

import kukri
from kukri._functions import OPERATORS, Operator

HEAD = """\
# Written by tools/python_stubs.py.
# fmt: off
# ruff: noqa: E501
from collections.abc import Sequence
from typing import Any, Protocol

class _Array(Protocol):
    @property
    def shape(self) -> Any: ...
    @property
    def dtype(self) -> Any: ...

"""
TYPES = {bool: "bool", int: "int", float: "float", str: "str", list: "int | Sequence[int]"}


def annotated(op: Operator, parameter: Parameter) -> str:
    name = parameter.name
    if name in op.inputs:
        kind = "_Array"
    elif name in op.attributes:
        spec = op.attributes[name]
        kind = "object" if name.endswith("dtype") else TYPES[type(spec.default)] + " | str" * bool(spec.words)
    else:
        kind = "str"
    if parameter.default is Parameter.empty:
        return f"{name}: {kind}"
    return f"{name}: {kind}{' | None' * (kind != 'object')} = ..."


def stub(op: Operator) -> str:
    arguments = [annotated(op, parameter) for parameter in op.signature.parameters.values()]
    arguments.insert(len(op.positional), "*")
    return f'def {op.name}({", ".join(arguments)}) -> Any:\n    """{op.summary}"""'


def main() -> None:
    names = kukri.operators()
    print(HEAD)
    print("__all__ = [", *(f'    "{name}",' for name in sorted(names)), "]\n", sep="\n")
    print("\n".join(stub(OPERATORS[name]) for name in names))


if __name__ == "__main__":
    main()
