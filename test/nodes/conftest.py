import os
from itertools import count

import pytest

_numbers = count(os.getpid())


@pytest.fixture
def graph(tmp_path, monkeypatch):
    """An empty graph with a namespace of its own."""
    from graphs import Graph

    monkeypatch.setenv("ROS_HOME", str(tmp_path / "ros"))
    made = Graph(f"/test{next(_numbers)}", tmp_path)
    yield made
    made.close()
