"""Operators for Ascend NPUs, on a virtual NPU or natively on the CPU.

Each operator of the catalogue is a function here, such as ``kukri.matmul(a, b, target="sim")``.
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING, Any

# First, so that an environment with a newer C++ runtime than the system's loads that one, as its torch needs.
import numpy  # noqa: F401

from kukri import _catalogue, _core
from kukri._catalogue import *  # noqa: F403
from kukri._core import KernelProfile, get_num_threads, set_num_threads
from kukri._functions import OPERATORS as _OPERATORS
from kukri._functions import operators
from kukri._fusing import fuse
from kukri._loading import BuildError, Library, cmake_prefix_path, load
from kukri._packed import Packed, pack
from kukri._watching import CheckError, Profile, check, profile

__version__ = _core.version
__all__ = [
    "BuildError",
    "CheckError",
    "KernelProfile",
    "Library",
    "Packed",
    "Profile",
    "check",
    "cmake_prefix_path",
    "fuse",
    "get_num_threads",
    "load",
    "operators",
    "pack",
    "profile",
    "set_num_threads",
]
__all__ += _catalogue.__all__

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name in ("torch", "mindspore"):
            return _import_module(f"kukri.{name}")
        if name in _OPERATORS:
            return _OPERATORS[name].function
        raise AttributeError(f"module 'kukri' has no attribute {name!r}")
