"""Kukri in PyTorch. Importing this makes each operator, loaded ones too, a ``torch.ops.kukri`` custom operator."""

from kukri.torch import _ops  # noqa: F401
from kukri.torch._gradients import differentiate_as
from kukri.torch._optimize import LayerTimes, layer_times, optimize

__all__ = ["LayerTimes", "differentiate_as", "layer_times", "optimize"]
