"""Two graphs, or two nodes in one role, and a node and its successor."""

import json
from dataclasses import replace

import pytest
from graphs import NODES, STAGES, alone
from scenes import sight

from pbrms_ros.errors import InputError
from pbrms_ros.nodes.runtime.claims import claim_graph
from pbrms_ros.nodes.runtime.process import node_class
from pbrms_ros.nodes.wire import topics
from pbrms_ros.nodes.wire.conversions import to_observation


def test_two_bringups_at_once_each_play_their_own_episode(graph):
    held = ["--policy", "greedy", "--rooms", "2", "--rate", "150", "--json"]
    runs = {seed: graph.run(["pbrms", "bringup", *held, "--seed", str(seed)]) for seed in (1, 2)}
    for seed, process in runs.items():
        assert graph.exited(process) == 0
        result = json.loads(process.output().splitlines()[-1])
        assert (result["success"], result["steps"]) == (True, len(alone(seed, rooms=2)) - 1)
    assert sorted("runs in /pbrms_2" in it.output() for it in runs.values()) == [False, True]


def test_a_namespace_is_kept_unless_a_graph_or_a_node_has_it(graph):
    domain = graph.context.get_domain_id()
    claimed = [claim_graph(domain, "") for _ in range(3)]
    assert [namespace for namespace, _ in claimed] == ["", "/pbrms_2", "/pbrms_3"]
    for _, claim in claimed:
        claim.close()
    graph.host("surface")
    for wanted, given in (("", ""), (graph.namespace, f"{graph.namespace}_2")):
        namespace, claim = claim_graph(domain, wanted)
        claim.close()
        assert namespace == given


def second(graph, role):
    renamed = ["--ros-args", "-r", "__node:=second"]
    node = node_class(role)(context=graph.context, namespace=graph.namespace, cli_args=renamed)
    graph.hosted["second"] = node
    return node


@pytest.mark.parametrize("role", NODES)
def test_a_second_node_in_a_role_names_the_first_and_does_not_start(graph, role):
    graph.host(role)
    first = f"/second: this graph has a {role} already: {graph.namespace}/{role} .process"
    with pytest.raises(InputError, match=first):
        second(graph, role).start()


def test_a_controller_stays_with_its_world_when_another_speaks(graph):
    graph.follow()
    graph.host(*NODES, step_rate=100, max_steps=60, world_timeout=30.0)
    turn = graph.reach(5)
    foreign = replace(sight("@P"), episode=turn.episode + 1000)
    graph.hosted["controller"]._on_observation(to_observation(foreign, False, 0))
    assert graph.hosted["controller"].turn.episode == turn.episode
    assert graph.episodes() == [alone(0, max_steps=60)]


def test_a_successor_has_the_parameters_that_were_set_but_a_new_run_has_not(graph):
    def respawn(name, **parameters):
        old = graph.hosted.pop(name)
        old.stop()
        graph.executor.remove_node(old)
        old.destroy_node()
        graph.host(name, **parameters)
        return graph.hosted[name]

    def after_a_step(node):
        graph.until(lambda: node.turn)
        return node.settings.policy, node.settings.world_timeout, type(node.policy).__name__

    graph.listen(topics.OUTCOME)
    graph.host("world", *STAGES, policy="dqn", step_rate=20)
    graph.reach(1)
    assert graph.set("policy", policy="greedy").successful
    assert graph.set("policy", world_timeout=9).successful
    assert after_a_step(respawn("policy", policy="dqn")) == ("greedy", 9, "GreedyPolicy")
    again = respawn("policy", policy="dqn", world_timeout=3)
    assert after_a_step(again) == ("greedy", 3, "GreedyPolicy")
    respawn("world", step_rate=20)
    assert after_a_step(respawn("policy", policy="dqn")) == ("dqn", 0.5, "DqnPolicy")
