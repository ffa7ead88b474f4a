"""What a world of your own needs to join the graph. world.py is the short example."""

from pbrms_ros.nodes.runtime.parameters import RunParameters, WorldParameters
from pbrms_ros.nodes.runtime.process import ros, spin
from pbrms_ros.nodes.runtime.world_host import WorldHost

__all__ = ["RunParameters", "WorldHost", "WorldParameters", "ros", "spin"]
