"""Faults, with real processes. PBRMS_FULL_TRIALS=1 runs the full counts."""

import math
import os
import random
import signal
from dataclasses import replace
from functools import partial
from pathlib import Path

import psutil
import pytest
from graphs import FULL, NODES, STAGES, alone, values
from scenes import sight

from pbrms_ros.nodes.runtime.health import ERROR
from pbrms_ros.nodes.wire import topics
from pbrms_ros.nodes.wire.conversions import (
    Action,
    Codec,
    Heartbeat,
    from_observation,
    from_values,
    to_observation,
    to_values,
)
from pbrms_ros.nodes.wire.turns import Turn


def test_an_episode_survives_kill_9_of_each_stage(graph):
    victims, draws = STAGES * (30 if FULL else 1), random.Random(0)
    graph.follow()
    running = {name: graph.spawn(name) for name in STAGES}
    graph.spawn("world", rooms=2, episodes=0, wait_for="probe", step_rate=400)
    episodes = set()
    for victim in victims:
        step = draws.randrange(10, 150)

        def due(step=step):
            turn = graph.latest()[0]
            return turn and turn.episode not in episodes and turn.step >= step and turn

        episodes.add(graph.until(due).episode)
        running[victim].kill()
        running[victim].wait()
        running[victim] = graph.spawn(victim)
    assert graph.episodes(len(victims)) == [alone(seed, rooms=2) for seed in range(len(victims))]
    logs = "".join(process.output() for process in graph.processes)
    assert logs.count("recovered the episode") == victims.count("controller")
    assert logs.count("recovered the map") == victims.count("surface")


def test_orders_survive_a_restart(graph):
    graph.listen(topics.OUTCOME, topics.STATUS)
    graph.host("world", "surface", "policy", step_rate=20)
    controller = graph.spawn("controller")
    graph.reach(3)
    assert graph.call("world/pause").success
    assert graph.set("controller", risk=0.25).successful
    assert graph.call("controller/abort").success
    controller.kill()
    controller = graph.spawn("controller")
    assert graph.call("world/resume").success
    graph.until(lambda: "recovered" in controller.output())
    graph.heard["status"].clear()
    graph.reach(graph.latest()[0].step + 5)
    status = graph.until(lambda: graph.heard["status"])[-1]
    assert (status.risk, status.aborted) == (0.25, True)


def test_a_restarted_surface_gets_a_map_of_100_000_cells(graph):
    graph.listen(topics.POLICY_INPUT)
    graph.host("controller")
    rows = ["#" * 320, *["#" + "." * 318 + "#"] * 318, "#" * 320]
    seen = sight(" ".join(rows), position=(5, 5))
    graph.hosted["controller"]._on_observation(to_observation(seen, False, 0))
    question = to_observation(sight("@", 1, corner=(5, 5)), False, 0)
    beat = to_values(Turn(0, 1), Heartbeat(paused=False, finished=False), 0)
    for topic, message in ((topics.OBSERVATION, question), (topics.HEARTBEAT, beat)):
        publisher = graph.probe.create_publisher(*topic)
        graph.probe.create_timer(0.1, partial(publisher.publish, message))
    surface = graph.spawn("surface")
    given = graph.until(lambda: graph.heard["policy_input"])[0]
    assert math.isnan(graph.hosted["controller"].codec.from_policy_input(given).reward)
    graph.until(lambda: "recovered the map at step 1" in surface.output())


def test_a_silent_world_gets_no_commands_and_raises_an_error(graph):
    graph.listen(topics.OUTCOME, topics.ACTION, topics.HEARTBEAT)
    for name in STAGES:
        graph.spawn(name)
    world = graph.spawn("world", step_rate=20)
    graph.reach(5)
    graph.says("policy", "running")
    graph.until(lambda: graph.heard["action"] and graph.heard["heartbeat"])
    world.send_signal(signal.SIGSTOP)
    alarm = graph.says("policy", "the world is silent")
    assert alarm.level == ERROR
    graph.idle(0.3)
    commands = len(graph.heard["action"])
    graph.idle(1)
    assert len(graph.heard["action"]) == commands
    if FULL:  # Only an idle machine keeps time.
        first = next(it for it in graph.heard["/diagnostics"] if it.status[0].level == ERROR)
        ends = [it.header.stamp for it in (graph.heard["heartbeat"][-1], first)]
        delay = ends[1].sec - ends[0].sec + (ends[1].nanosec - ends[0].nanosec) / 1e9
        print(f"error after {delay:.2f} s")
        assert delay < 1
    world.send_signal(signal.SIGCONT)
    graph.reach(from_values(graph.heard["action"][-1], Action)[0].step + 3)
    graph.says("policy", "running")


def test_bad_messages_are_dropped_and_counted(graph, rescue):
    graph.listen(*topics.LOOP, topics.OUTCOME)
    nodes = [graph.spawn(name) for name in STAGES]
    nodes.append(graph.spawn("world", wait_for="probe", step_rate=30, keep_alive=True))
    graph.reach(20)
    assert graph.call("world/pause").success
    for name in NODES:  # The probe discovers each node in its own time.
        graph.says(name, "paused")
    graph.until(lambda: all(len(graph.heard[topic.name]) > 20 for topic in topics.LOOP))
    codec = Codec(rescue)
    last = {topic.name: graph.heard[topic.name][-1] for topic in topics.LOOP}
    seen, context = from_observation(last["observation"])[0], codec.from_context(last["context"])
    given, now = codec.from_policy_input(last["policy_input"]), seen.step
    alien = seen.cells.copy()
    alien[0, 2] = 123
    bad = {
        "observation": [
            to_observation(replace(seen, step=now + 5), False, 0),
            to_observation(replace(seen, step=now + 1, cells=alien), False, 0),
        ],
        "context": [
            codec.to_context(replace(context, step=now + 5), 0),
            codec.to_context(replace(context, step=now + 1, target=(9000, 0)), 0),
        ],
        "policy_input": [codec.to_policy_input(replace(given, step=now + 5), 0)],
        "action": [to_values(Turn(seen.episode, now + 5), Action(0), 0)],
    }
    record = {name: list(graph.heard[name]) for name in last}
    for topic, node in zip(topics.LOOP, (*STAGES, "world"), strict=True):
        publisher = graph.probe.create_publisher(topic.type, topic.name, 10)
        impossible = topic.type(episode=2**60)
        messages = [last[topic.name], record[topic.name][0], impossible, *bad[topic.name]]

        def counted(node=node, publisher=publisher, messages=messages):
            for message in messages:
                publisher.publish(message)
            graph.idle(0.2)
            counts = values(graph.health(node))
            return all(int(counts[kind]) for kind in ("repeated", "stale", "early", "malformed"))

        graph.until(counted)
    graph.idle(0.3)
    graph.heard["observation"][:] = record["observation"]
    assert graph.set("world", step_rate=0).successful
    assert graph.call("world/resume").success
    assert graph.episodes() == [alone(0)]
    assert all(node.poll() is None for node in nodes)


def _has_begun(process):
    """Whether the executable has run its first line. No program can act before that."""
    lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
    masks = [int(line.split()[1], 16) for line in lines if line.startswith(("SigCgt", "SigBlk"))]
    return any(mask >> (signal.SIGTERM - 1) & 1 for mask in masks)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=["INT", "TERM"])
def test_a_signal_at_any_time_ends_a_node_cleanly(graph, number):
    delays = [0.02 * 1.45**power for power in range(15)] if FULL else [0.02, 0.5]
    for delay in [*delays, None]:
        nodes = [graph.spawn(name, episodes=0) for name in NODES]
        graph.until(lambda nodes=nodes: all(map(_has_begun, nodes)))
        if delay is None:
            graph.listen(topics.OUTCOME)
            graph.reach(20)
        else:
            graph.idle(delay)
        for _ in range(2):  # A terminal and launch each send one.
            for node in nodes:
                node.send_signal(number)
        for node in nodes:
            assert graph.exited(node) == 0, node.output()
            assert "Traceback" not in node.output()
            with pytest.raises(ProcessLookupError):
                os.killpg(node.pid, 0)


@pytest.mark.parametrize("delay", [0, 0.1, 0.3, 1])
def test_ctrl_c_ends_bringup_while_it_starts(graph, delay):
    process = graph.run(["pbrms", "bringup", "--rate", "1", "--namespace", graph.namespace])
    graph.until(lambda: _has_begun(process))
    graph.idle(delay)
    process.send_signal(signal.SIGINT)
    assert graph.exited(process) == 0
    assert "Traceback" not in process.output()


def test_ctrl_c_ends_bringup_at_full_speed(graph):
    options = ["--policy", "greedy", "--episodes", "1000000", "--namespace", graph.namespace]
    process = graph.run(["pbrms", "bringup", "--json", *options])
    graph.until(lambda: process.output().count("Mission report") > 1)
    process.send_signal(signal.SIGINT)
    assert graph.exited(process) == 0
    assert '"success": true' in process.output().splitlines()[-1]


def test_memory_stays_flat(graph):
    warm, total = (10_000, 100_000) if FULL else (2000, 5000)
    nodes = [graph.spawn(name, episodes=0, policy="dqn" if FULL else "greedy") for name in NODES]

    def megabytes_at(steps):
        for goal in range(1000, steps + 1, 1000):
            graph.until(
                lambda goal=goal: (it := graph.health("world")) and int(values(it)["steps"]) >= goal
            )
        return [psutil.Process(node.pid).memory_info().rss / 2**20 for node in nodes]

    before, after = megabytes_at(warm), megabytes_at(total)
    print(f"MB of {NODES}: {before} then {after}")
    assert all(now < then + 5 for then, now in zip(before, after, strict=True))
