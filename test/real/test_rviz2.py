"""The real rviz2 under Xvfb, with our files. Set PBRMS_SCREENSHOTS to a folder to keep them."""

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from nodes.graphs import NODES, Graph
from PIL import ImageColor, ImageGrab

from pbrms_ros.nodes.display import markers, search_markers
from pbrms_ros.nodes.display.sheet import ACTIVE
from pbrms_ros.storage import share

pytestmark = pytest.mark.skipif(
    not (shutil.which("rviz2") and shutil.which("Xvfb")), reason="rviz2 or Xvfb is missing"
)

SCREEN = "1500x900x24"
BACKGROUND = (48, 48, 48)


@pytest.fixture
def graph(tmp_path, monkeypatch):
    """With no namespace, as `ros2 launch` has it."""
    monkeypatch.setenv("ROS_HOME", str(tmp_path / "ros"))
    made = Graph("", tmp_path)
    yield made
    made.close()


@pytest.fixture(scope="module")
def display():
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", SCREEN, "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


class Window:
    def __init__(self, graph, display, file, *arguments):
        self._graph = graph
        self._display = display
        command = ["rviz2", "-d", share() / "config" / file, *arguments]
        graph.run(command, {"DISPLAY": display, "LIBGL_ALWAYS_SOFTWARE": "1"})

    def look(self):
        self._graph.idle(1)
        self.image = ImageGrab.grab(xdisplay=self._display).convert("RGB")
        pixels = np.asarray(self.image).astype(int)
        is_view = (pixels == BACKGROUND).all(axis=2).mean(axis=0) > 0.05
        edge = int(is_view.argmax())
        self._panel = pixels[100:, :edge]
        self._view = pixels[:, edge:]
        return edge > 0

    def shows(self, colour):
        """The pixels of that hue. rviz2 shades what it draws, so their brightness may differ."""
        wanted = np.array(ImageColor.getrgb(colour))
        brightness = self._view.max(axis=2, keepdims=True)
        hues = self._view / np.maximum(brightness, 1)
        is_like = np.abs(hues - wanted / wanted.max()).max(axis=2) < 0.08
        return int((is_like & (brightness[..., 0] > 90)).sum())

    @property
    def complains(self):
        """rviz2 writes the name of a display in red for an error, and in orange for a warning."""
        red, _, blue = self._panel.transpose(2, 0, 1)
        return (red > blue + 100).sum() > 150  # The displays' own icons have a few such pixels.

    def keep(self, name):
        if folder := os.environ.get("PBRMS_SCREENSHOTS"):
            self.image.save(Path(folder) / name)


def test_a_robots_search_can_be_read_at_a_glance(graph, display):
    graph.host(*NODES, world="building", mission="search", policy="dqn", rooms=8, seed=3)
    controller = graph.hosted["controller"].controller

    def is_on_its_way_to_a_third():
        belief = controller.belief
        found = [it for it in belief.instances.all.values() if belief.person(it.name).confirmed]
        fates = [it.succeeded for it in found]
        return fates.count(True) >= 2 and None in fates and "APPROACH" in controller.state.key

    graph.until(is_on_its_way_to_a_third)
    graph.hosted["world"].pause()
    window = Window(graph, display, "search.rviz")
    least_pixels = {
        search_markers.SEARCHED: 20_000,
        search_markers.UNSEARCHED: 3_000,
        search_markers.PEOPLE["helped"]: 500,
        search_markers.PEOPLE["waiting"]: 100,
        ACTIVE: 1_500,
    }
    try:
        graph.until(
            lambda: window.look() and all(window.shows(it) > n for it, n in least_pixels.items())
        )
        graph.until(lambda: window.look() and not window.complains)
    finally:
        window.keep("search.png")


def test_a_rescue_in_the_gridworld_shows_with_no_error(graph, display):
    graph.host(*NODES, max_steps=300)
    graph.says("world", "finished")
    window = Window(graph, display, "bringup.rviz")
    try:
        graph.until(lambda: window.look() and window.shows(ACTIVE) and window.shows(markers.MAYBE))
        graph.until(lambda: window.look() and not window.complains)
    finally:
        window.keep("rescue.png")


def test_a_wrong_fixed_frame_would_be_noticed(graph, display):
    graph.host(*NODES, max_steps=5)
    window = Window(graph, display, "bringup.rviz", "-f", "elsewhere")
    graph.until(lambda: window.look() and window.complains)
    window.keep("error.png")
