import os
from itertools import count

import pytest

_numbers = count(os.getpid())


@pytest.fixture
def graph(tmp_path, monkeypatch):
    """An empty graph with a ROS domain and a namespace of its own."""
    from graphs import Graph

    number = next(_numbers)
    monkeypatch.setenv("ROS_DOMAIN_ID", str(1 + number % 60))
    monkeypatch.setenv("ROS_HOME", str(tmp_path / "ros"))
    made = Graph(f"/test{number}", tmp_path)
    yield made
    made.close()
