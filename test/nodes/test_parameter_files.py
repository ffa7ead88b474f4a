"""A parameter file means to `check` and to launch what rcl makes of it."""

import json
import random

import pytest
import rclpy
from typer.testing import CliRunner

from pbrms_ros.cli.main import app
from pbrms_ros.errors import InputError
from pbrms_ros.nodes.runtime.graph_values import for_graph
from pbrms_ros.nodes.runtime.parameter_file import read_sections, values_for
from pbrms_ros.nodes.runtime.process import node_class
from pbrms_ros.storage import share

SECTIONS = ["/**", "/**", "/*", "/*/*", "/**/**", "n", "/n", "a/n", "/a/n", "/**/n", "/a/*", "m"]
VALUES = [
    *("3", "-3", "+3", "010", "08", "0x1F", "0b1", "1_000", "99999999999999999999", "1:30"),
    *("1.5", "3e-5", "1.", ".5", "1e999", "1e-999", "-.inf", "inf", "1,5"),
    *("true", "on", "y", "No", "tRue", "null", "~", "'3'", '""', "!!str 3", "é", "&a 4"),
    *("[1, 2]", "[a, 'b']", "[]", "{x: 1, y: {z: 2}}"),
]
REFUSED = ["", "*a", "[1, 2.0]", "[1"]


def write(folder, *sections):
    """Each section is a node's name, and then its lines."""
    path = folder / "parameters.yaml"
    blocks = ["\n    ".join([f"{node}:\n  ros__parameters:", *lines]) for node, *lines in sections]
    path.write_text("\n".join(blocks) + "\n", encoding="utf-8")
    return path


def check(path):
    result = CliRunner().invoke(app, ["check", str(path), "--json"], catch_exceptions=False)
    found = json.loads(result.stdout)["files"][str(path)]
    return "\n".join(found["errors"]), "\n".join(found["warnings"])


def test_any_file_gives_a_node_what_rcl_gives_it(tmp_path):
    def by_rcl(path):
        arguments = ["--ros-args", "--params-file", str(path)]
        try:
            node = rclpy.create_node("n", namespace="a", context=context, cli_args=arguments)
        except RuntimeError:
            return None
        node.destroy_node()
        return {name: repr(it.value) for name, it in node._parameter_overrides.items()}

    def by_us(path):
        try:
            return {name: repr(it) for name, it in values_for(read_sections(path), "/a/n").items()}
        except InputError:
            return None

    draws = random.Random(0)
    cases = [[("/**", f"p: {value}")] for value in (*VALUES, *REFUSED)]
    scalars = [value for value in VALUES if value[0] not in "[{"]
    for _ in range(60):
        lines = [f"{draws.choice('pq')}: {draws.choice(scalars)}" for _ in range(6)]
        cases.append([(draws.choice(SECTIONS), *lines[at : at + 2]) for at in (0, 2, 4)])
    context = rclpy.Context()
    context.init()
    keeper = rclpy.create_node("keeper", context=context)  # Or DDS would start anew for each.
    try:
        for sections in cases:
            path = write(tmp_path, *sections)
            assert by_us(path) == by_rcl(path), path.read_text()
    finally:
        keeper.destroy_node()
        context.shutdown()


@pytest.mark.parametrize(
    ("sections", "error", "warning"),
    [
        ([("/**", "seed: 4"), ("/**", "rooms: 2")], "", ""),
        ([("/**", "seed: 4\n\trooms: 2")], "tab", ""),
        ([("/**", "people:")], ":3: people: has no value", ""),
        ([("/**", "seed: &s 4", "rooms: *s")], ":4: ROS takes no aliases", ""),
        ([("/**", "rooms: 010")], "", ":3: /**: rooms: ROS reads 010 as octal, which is 8"),
        ([("/**", "rooms: 3", "rooms: 4")], "", ":3: /**: rooms: is set on line 4 too"),
        ([("/**", "use_sim_time: 1")], "use_sim_time: should be true or false", ""),
        ([("/**", "out: runs", "resume: true")], "", ""),
        ([("/**", "source: grpah")], "source: should be 'curriculum' or 'graph'", ""),
        ([("trainer", "curiculum: paper")], "did you mean 'curriculum'?", ""),
        ([("controller", "rooms: 4")], "", "the controller has no such parameter"),
        ([("map_server", "map: [1, 2]")], "", "map_server: map: "),
    ],
)
def test_check_says_what_the_nodes_would(tmp_path, sections, error, warning):
    for expected, said in zip((error, warning), check(write(tmp_path, *sections)), strict=True):
        assert expected in said and bool(said) == bool(expected)


@pytest.mark.parametrize("name", ["bringup", "robot", "train"])
def test_the_shipped_files_are_sound(name):
    assert check(share() / "config" / f"{name}.yaml") == ("", "")


def test_launch_takes_only_the_sections_that_apply_in_its_namespace(tmp_path):
    path = write(tmp_path, ("/a/world", "world: casualty"), ("/b/world", "step_rate: 3"))
    assert for_graph({}, path, "a") == {"world": "casualty", "mission": "casualty"}
    assert for_graph({}, path, "/b") == {"step_rate": 3.0, "mission": "rescue"}


@pytest.mark.parametrize(
    ("sections", "renamed", "risk", "warns"),
    [
        (["controller"], "controller", None, True),
        (["/**/controller"], "brain", None, True),
        (["/**/controller"], "controller", 0.2, False),
        (["controller", "/**/brain"], "brain", 0.2, False),
        (["amcl"], "brain", None, False),
    ],
)
def test_a_node_says_when_its_section_misses_it(graph, capfd, sections, renamed, risk, warns):
    path = write(graph.folder, *((section, "risk: 0.2") for section in sections))
    arguments = ["--ros-args", "-r", f"__node:={renamed}", "--params-file", str(path)]
    node = node_class("controller")(
        context=graph.context, namespace=graph.namespace, cli_args=arguments
    )
    graph.hosted[renamed] = node
    assert node.settings.risk == risk
    assert (f"{path}:1: nothing under {sections[0]!r} applies" in capfd.readouterr().err) == warns
