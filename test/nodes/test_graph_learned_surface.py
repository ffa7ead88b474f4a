"""Weights with a model of the world's motion, in a graph whose stages each load their part."""

import pytest
from graphs import NODES, alone

from pbrms_ros.errors import InputError
from pbrms_ros.nodes.runtime.graph_values import for_graph


def test_the_graph_crosses_the_ice_as_one_process_does(graph):
    graph.follow()
    graph.host(*NODES, world="ice", mission="ice", policy="dqn", seed=3, episodes=2)
    assert graph.episodes(2) == [alone(seed, "dqn", world="ice") for seed in (3, 4)]


def test_a_surface_with_other_weights_is_noticed(graph, tmp_path):
    ice = {"world": "ice", "mission": "ice"}
    graph.host("surface", policies=str(tmp_path), **ice)
    graph.host("controller", "policy", "world", policy="dqn", **ice)
    with pytest.raises(InputError, match="the surface node has other weights"):
        graph.episodes()


def test_weights_that_a_file_gives_to_the_policy_reach_every_stage(tmp_path):
    file = tmp_path / "parameters.yaml"
    file.write_text("policy:\n  ros__parameters:\n    policies: mine\n")
    assert for_graph({}, file)["policies"] == "mine"
