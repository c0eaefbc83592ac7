"""Operators for Ascend NPUs, on a virtual NPU or natively on the CPU.

Each operator of the registry is a function here, such as ``kukri.matmul(a, b, target="sim")``.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

# First, so that an environment with a newer C++ runtime than the system's loads that one, as its torch needs.
import numpy  # noqa: F401

from kukri import _core
from kukri._core import get_num_threads, set_num_threads
from kukri._functions import make_function

__version__ = _core.version
__all__ = ["get_num_threads", "operators", "set_num_threads"]


def operators() -> list[str]:
    """The names of the operators."""
    return [op.name for op in _core.operators()]


globals().update({op.name: make_function(op) for op in _core.operators()})
__all__ += operators()

if TYPE_CHECKING:

    def __getattr__(name: str) -> Callable[..., Any]: ...
