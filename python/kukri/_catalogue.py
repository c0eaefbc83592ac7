"""The catalogue's functions. Their types are in _catalogue.pyi."""

from kukri import _core
from kukri._functions import register

__all__ = [op.name for op in _core.operators()]
globals().update({op.name: register(op).function for op in _core.operators()})
