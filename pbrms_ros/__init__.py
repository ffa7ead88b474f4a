"""Search and rescue with priority-based reward-machine switching."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pbrms_ros.agent import Agent
    from pbrms_ros.robot_agent import Robot

__all__ = ["Agent", "Robot"]
__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    # Imported on first use, so that commands which need no agent start quickly.
    if name == "Agent":
        from pbrms_ros.agent import Agent

        return Agent
    if name == "Robot":
        from pbrms_ros.robot_agent import Robot

        return Robot
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
