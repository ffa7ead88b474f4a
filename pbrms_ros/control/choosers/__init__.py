"""The ways to choose a state's target in a world of cells, with one class for each."""

from pbrms_ros.control.choosers.base import TargetChooser
from pbrms_ros.control.finder import Target

__all__ = ["Target", "TargetChooser"]
