"""The `ros2` command reads our messages once the prefix of `pbrms interfaces` is sourced."""

import shutil

import pytest
import yaml
from nodes.graphs import NODES

from pbrms_ros import interfaces

pytestmark = pytest.mark.skipif(not shutil.which("ros2"), reason="ROS 2 is not sourced")


def test_topic_echo_shows_named_fields(graph):
    graph.host(*NODES, step_rate=5)
    prefix = interfaces.found_prefix()
    script = 'if [ -f "$0" ]; then . "$0"; fi; exec ros2 topic echo --no-daemon --once "$@"'
    shown = {}
    for topic in ("observation", "status"):
        words = [f"{graph.namespace}/{topic}", f"pbrms/msg/{topic.title()}"]
        echo = graph.run(["sh", "-c", script, prefix / "setup.sh", *words])
        assert graph.exited(echo) == 0, echo.output()
        shown[topic] = next(yaml.safe_load_all(echo.output()))
    seen = shown["observation"]
    assert (seen["row"], seen["column"]) in zip(seen["rows"], seen["columns"], strict=True)
    assert shown["status"]["task"] in graph.hosted["controller"].mission.states
