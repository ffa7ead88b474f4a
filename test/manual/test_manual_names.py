"""Every name in the manual's commands exists, also in those that cannot be run here."""

import ast
import re
import shlex
from importlib.metadata import metadata
from itertools import pairwise

import pytest
from pages import PAGES, ROOT, Command, commands, shown
from typer.main import get_command

from pbrms_ros.cli.main import app
from pbrms_ros.nodes.runtime.parameters import GraphParameters
from pbrms_ros.nodes.runtime.process import NODES, node_class
from pbrms_ros.specs.documents import override

SUBCOMMANDS = get_command(app).commands
MAKE_RUNS = {
    "run": "pbrms bringup",
    "gazebo": "pbrms gazebo",
    "benchmark": "python benchmarks/step.py",
}


@pytest.fixture(scope="module")
def nodes():
    rclpy = pytest.importorskip("rclpy")
    context = rclpy.Context()
    context.init()
    names = "world", "controller", "surface", "policy", "trainer", "robot"
    made = {f"/{name}": node_class(name)(context=context) for name in names}
    yield made
    for node in made.values():
        node.destroy_node()
    context.shutdown()


def options(words):
    return {word.partition("=")[0] for word in words if word.startswith("--")}


def settings(words):
    return dict(word.split(":=") for word in words if ":=" in word and not word.startswith("__"))


def check_parameters(given):
    given = {name: value for name, value in given.items() if not name.isupper()}
    assert given.keys() <= GraphParameters.model_fields.keys()
    override(GraphParameters(), **{name: it for name, it in given.items() if not it.isupper()})


def check_launch(file, words):
    """`launch` comes only with ROS 2, so the file's own arguments are read off its text."""
    texts = ((ROOT / "launch" / name).read_text("utf-8") for name in (file, "pbrms_launching.py"))
    tree = ast.parse("\n".join(texts))
    own = {it.value for it in ast.walk(tree) if isinstance(it, ast.Constant)}
    given = settings(words)
    if file in ("bringup.launch.py", "search.launch.py"):
        known = GraphParameters.model_fields
        check_parameters({key: it for key, it in given.items() if key in known or key not in own})
    else:
        assert given.keys() <= own


def check(words, nodes):
    match words:
        case ["pbrms", "node", name, *rest] | ["ros2", "run", "pbrms", name, *rest]:
            assert name.isupper() or (name in NODES and (ROOT / "scripts" / name).is_file())
            check_parameters(settings(rest))
        case ["pbrms", name, *rest] if name != "--help" and not name.isupper():
            known = {
                flag for it in SUBCOMMANDS[name].params for flag in it.opts + it.secondary_opts
            }
            assert options(rest) <= {*known, "--help"}
            check_parameters(settings(rest))
        case ["ros2", "launch", package, file, *rest]:
            assert package == "pbrms"
            check_launch(file, rest)
        case ["ros2", "service", "call", name, kind, *_]:
            offered = {
                node.resolve_service_name(it.srv_name): it.srv_type
                for node in nodes.values()
                for it in node.services
            }
            package = offered[name].__module__.partition(".")[0]
            assert kind == f"{package}/srv/{offered[name].__name__}"
        case ["ros2", "topic", _, name, *_]:
            assert name in {it.topic_name for node in nodes.values() for it in node.publishers}
        case ["ros2", "param", _, node, name, *_]:
            assert nodes[node].has_parameter(name)
        case ["ros2", "lifecycle", _, node, *_]:
            assert node in nodes
        case ["make", target, *rest]:
            rules = "".join((ROOT / name).read_text() for name in ("Makefile", "gazebo.mk"))
            assert re.search(rf"^{target}:", rules, re.M)
            for name, _, value in (word.partition("=") for word in rest):
                assert f"$({name})" in rules
                if name == "ARGS":
                    check(shlex.split(f"{MAKE_RUNS[target]} {value}"), nodes)
        case ["python", script, *rest] if script.endswith(".py"):
            source = (ROOT / script).read_text(encoding="utf-8").replace("_", "-")
            assert all(re.search(rf"\b{flag[2:]}\b", source) for flag in options(rest))
        case ["pip", "install", *rest]:
            for extras in re.findall(r"\[(.*?)\]", " ".join(rest)):
                assert set(extras.split(",")) <= set(metadata("pbrms").get_all("Provides-Extra"))
            assert all(
                (ROOT / it).is_file() for flag, it in pairwise(rest) if flag == "--constraint"
            )


@pytest.mark.parametrize("page", PAGES)
def test_the_names_in_a_pages_commands_exist(page, nodes):
    for command in commands(page):
        print(command)  # The last one printed is the one that failed.
        check(command.words, nodes)


@pytest.mark.parametrize(
    "line",
    [
        "pbrms rum",
        "pbrms run --room 3",
        "pbrms node world --ros-args -p romos:=4",
        "ros2 launch pbrms bringup.launch.py rooms:=1",
        "ros2 launch pbrms bringup.launch.py out:=runs",
        "ros2 launch pbrms train.launch.py epsilon:=0.2",
        "ros2 service call /world/abort std_srvs/srv/Trigger",
        "ros2 service call /world/pause std_srvs/srv/Empty",
        "ros2 topic echo /evaluations",
        "ros2 param set /surface risk 0.05",
        "make tests",
        "make gazebo ARGS='lidar:=0.03'",
        "pip install '.[ray]'",
    ],
)
def test_a_wrong_name_is_caught(line, nodes):
    with pytest.raises((AssertionError, KeyError, ValueError)):
        check(shlex.split(line), nodes)


def test_commands_are_found_however_a_page_shows_them():
    text = (
        "Try `pbrms run\n--seed 1` on `map`.\n\n"
        "```sh\ncd ws && A_B=1 make \\\n  test  # why\n```\n\n"
        "```yaml\n# `pbrms tune`\n```\n\n"
        "    robot$  pbrms node world &\n    Mission report\n\n"
        "```python\nprint(1)\n```\n"
    )
    assert list(shown(text)) == [
        Command(("pbrms", "run", "--seed", "1"), inline=True),
        Command(("cd", "ws")),
        Command(("make", "test")),
        Command(("pbrms", "node", "world")),
        "print(1)\n",
    ]
