"""`pbrms interfaces`, and what commands say without it. `make test` has run the build itself."""

import os
import shutil
import subprocess
import sys

import pytest

from pbrms_ros import interfaces
from pbrms_ros.errors import InputError
from pbrms_ros.nodes.runtime.process import NODES
from pbrms_ros.storage import share

pytest.importorskip("rclpy")

# Python treats a module that is None here as not installed.
NOT_BUILT = "import sys; sys.modules['pbrms'] = None;"


def refusal(command, first="", **environment):
    code = first + "from pbrms_ros.cli.main import main; main()"
    words = [sys.executable, "-c", code, *map(str, command)]
    done = subprocess.run(words, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 2, done.stderr
    return done.stderr.splitlines()[-1]


@pytest.fixture
def built(tmp_path, monkeypatch):
    """A copy of the build in use."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    if not (interfaces.found_prefix() / interfaces.LOG).is_file():
        pytest.skip("colcon built the interfaces")
    copy = tmp_path / "my prefix"
    return shutil.copytree(interfaces.found_prefix(), copy, symlinks=True)


def change_a_field(prefix):
    file = prefix / "share/pbrms/msg/Action.msg"
    file.write_text(file.read_text().replace("int32 action", "int8 action"))


@pytest.mark.parametrize("command", ["node world", "replay bag", "report", "gazebo"])
def test_a_command_that_lacks_them_names_the_one_that_builds_them(command):
    line = "pbrms: the ROS interfaces are not built; run `pbrms interfaces`"
    assert refusal(command.split(), NOT_BUILT) == line


def test_bringup_builds_them_and_a_missing_compiler_gets_one_line(tmp_path):
    elsewhere = (
        f"import pbrms_ros.interfaces as i; i._default_prefix = lambda: i.Path('{tmp_path}');"
    )
    line = refusal(["bringup"], NOT_BUILT + elsewhere, CXX="no-such-compiler")
    assert line == (
        "pbrms: building the ROS interfaces needs a C and C++ compiler; "
        "on Ubuntu: sudo apt install g++"
    )


def test_those_of_another_version_are_refused_but_other_comments_do_no_harm(built):
    with (built / "share/pbrms/msg/Action.msg").open("a") as file:
        file.write("# A remark.\n")
    assert interfaces.is_current(built)
    change_a_field(built)
    [packages] = built.glob("lib/python*/site-packages")
    line = refusal(["node", "world"], f"import sys; sys.path.insert(0, '{packages}');")
    assert line.endswith(f"of another version; run `pbrms interfaces --prefix '{built}'`")


def test_a_failed_build_names_its_log_and_leaves_the_last_one(built, monkeypatch):
    monkeypatch.setenv("CC", "false")
    with pytest.raises(InputError, match=r"failed; .*build\.log says why"):
        interfaces.provide(built, again=True)
    assert "compiler" in (built / interfaces.LOG).read_text()
    assert interfaces.is_current(built)
    assert list(built.parent.iterdir()) == [built]


def test_a_folder_with_other_files_is_left_alone(tmp_path):
    (tmp_path / "thesis.txt").touch()
    with pytest.raises(InputError, match="holds other files"):
        interfaces.provide(tmp_path)
    assert [it.name for it in tmp_path.iterdir()] == ["thesis.txt"]


def test_sourcing_the_prefix_shows_ros_the_package_and_its_messages(built):
    interfaces.provide(built)
    code = (
        "from ament_index_python import get_package_prefix; import pbrms.action, pbrms.msg;"
        "print(get_package_prefix('pbrms'), pbrms.__file__, sep='\\n')"
    )
    script = '. "$0/setup.sh" && exec "$1" -c "$2"'
    printed = subprocess.check_output(["sh", "-c", script, built, sys.executable, code], text=True)
    prefix, module = printed.splitlines()
    assert prefix == str(built) and module.startswith(prefix)
    assert all(os.access(built / "lib/pbrms" / name, os.X_OK) for name in NODES)
    # As `ros2 launch` looks for it.
    found = [name for _, _, names in os.walk(built / "share/pbrms") for name in names]
    assert found.count("bringup.launch.py") == 1
    rviz = "config/bringup.rviz"
    assert (built / "share/pbrms" / rviz).read_bytes() == (share() / rviz).read_bytes()
