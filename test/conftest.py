import os
import signal
import site
import tempfile
from itertools import count

import pytest
from hypothesis import HealthCheck, settings

os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
# A shell's background job ignores Ctrl-C, and so would the processes that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)  # Likewise under nohup.

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

_turns = count(os.getpid())
_namespaces = count(os.getpid())


@pytest.fixture(scope="session", autouse=True)
def scratch(tmp_path_factory):
    """Takes what ROS, Ray and Gazebo would leave in the home and temporary folders."""
    tmp_path_factory.getbasetemp()  # It stays where it is, to be looked at after a failure.
    # Ray's sockets need a short path.
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONUSERBASE", site.getuserbase())
        for name in ("HOME", "TMPDIR"):
            patch.setenv(name, folder)
        patch.delenv("PYTEST_ADDOPTS", raising=False)  # Not for a pytest that a test starts.
        patch.setattr(tempfile, "tempdir", folder)
        yield


@pytest.fixture(autouse=True)
def ros_domain(monkeypatch):
    """A fresh domain from 1 to 60, which no other worker of this run ever uses."""
    worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
    own = range(1 + worker, 61, int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", 1)))
    monkeypatch.setenv("ROS_DOMAIN_ID", str(own[next(_turns) % len(own)]))


@pytest.fixture(scope="session")
def rescue():
    from pbrms_ros.machines.mission import load_mission

    return load_mission("rescue")


@pytest.fixture
def graph(tmp_path, monkeypatch):
    """An empty graph with a namespace of its own."""
    from nodes.graphs import Graph

    monkeypatch.setenv("ROS_HOME", str(tmp_path / "ros"))
    made = Graph(f"/test{next(_namespaces)}", tmp_path)
    yield made
    made.close()
