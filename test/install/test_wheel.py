"""Builds the sdist, the wheel from it, and runs that wheel where nothing may be written."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from importlib.util import find_spec
from pathlib import Path

import pytest

from pbrms_ros import interfaces
from pbrms_ros.nodes.runtime.process import NODES

ROOT = Path(__file__).parents[2]
SHIPPED = (
    "action",
    "config",
    "launch",
    "msg",
    "resource",
    "rm_specs",
    "schemas",
    "scripts",
    "weights",
)
# Root may write anywhere, unless it gives that up.
AS_A_USER = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []


def call(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=360, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def files(folder):
    found = (it for it in folder.rglob("*") if it.is_file() and "__pycache__" not in it.parts)
    return {it.relative_to(folder): it.read_bytes() for it in found}


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    source, prefix = folder / "the source", folder / "read only"
    # Not in the checkout, where an old build's list of files would hide a gap in MANIFEST.in.
    others = shutil.ignore_patterns(".*", "*.egg-info", "build", "install", "log", "runs")
    shutil.copytree(ROOT, source, ignore=others)
    call(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, source)
    [wheel] = folder.glob("*.whl")
    assert wheel.name.endswith("-py3-none-any.whl")
    alone = "--no-deps", "--no-index", "--ignore-installed"
    call(sys.executable, "-m", "pip", "install", *alone, "--prefix", prefix, wheel)
    shutil.rmtree(source)
    call("chmod", "-R", "a-w", prefix)
    yield prefix
    call("chmod", "-R", "u+w", prefix)


@pytest.fixture
def installed(prefix, monkeypatch):
    """Runs a command with the installed package first on the path, and a read-only home."""
    site = sysconfig.get_path("purelib", "posix_prefix", {"base": prefix})
    monkeypatch.setenv("PYTHONPATH", site, prepend=os.pathsep)
    monkeypatch.setenv("HOME", str(prefix))
    for name in ("ROS_HOME", "ROS_LOG_DIR", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"):
        monkeypatch.delenv(name, raising=False)
    return lambda *command: call(*AS_A_USER, *command, cwd=prefix).stdout


def test_the_wheel_has_all_that_ros_and_the_commands_look_for(prefix, installed):
    share = prefix / "share" / "pbrms"
    asked = "from pbrms_ros.storage import share; print(share())"
    assert installed(sys.executable, "-c", asked).strip() == str(share)
    for name in SHIPPED:
        assert files(share / name) == files(ROOT / name)
    assert all((share / name).exists() for name in interfaces.SOURCES)
    [package] = prefix.glob("lib/python*/site-packages/pbrms_ros")
    assert files(package) == files(ROOT / "pbrms_ros")
    assert (prefix / "share/ament_index/resource_index/packages/pbrms").is_file()
    assert all(os.access(prefix / "lib" / "pbrms" / name, os.X_OK) for name in NODES)


def test_the_modules_that_compile_load_with_no_cache(installed):
    assert installed(sys.executable, "-c", "import pbrms_ros.keepaway.simulator; print(1)") == "1\n"
    sources = (ROOT / "pbrms_ros").rglob("*.py")
    assert [it.name for it in sources if b"njit" in it.read_bytes()] == ["kernel.py"]


def test_the_installed_job_rescues_everyone(prefix, installed):
    job = "bringup" if find_spec("rclpy") else "run"
    printed = installed(prefix / "bin" / "pbrms", job, "--rooms", "2", "--json")
    result = json.loads(printed.splitlines()[-1])
    assert (result["success"], result["rescued"]) == (True, 2)
    assert not list(prefix.rglob("*.nbi")), "the install was not read-only"
