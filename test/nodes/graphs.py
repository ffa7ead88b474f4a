"""Starts real nodes, as processes or in this one, and listens to them as any user's node could."""

import json
import os
import subprocess
import sys
import time
from collections import defaultdict
from functools import cache
from pathlib import Path

import rclpy
from lifecycle_msgs.srv import ChangeState
from rcl_interfaces.srv import SetParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from std_srvs.srv import Trigger

from pbrms_ros.cli.options import AgentOptions
from pbrms_ros.cli.play import set_up
from pbrms_ros.episodes import play
from pbrms_ros.messages import Outcome
from pbrms_ros.nodes.runtime.process import node_class
from pbrms_ros.nodes.wire import topics
from pbrms_ros.nodes.wire.conversions import from_observation, from_values
from pbrms_ros.storage import share
from pbrms_ros.worlds.world import WorldOptions

FULL = bool(os.environ.get("PBRMS_FULL_TRIALS"))
STAGES = ("controller", "surface", "policy")
NODES = ("world", *STAGES)
PATIENCE = 180  # Seconds.
PBRMS = str(Path(sys.executable).with_name("pbrms"))


@cache
def alone(seed, policy="greedy", **world):
    """The position and last action at each step of an episode that is played without ROS."""
    agent, made = set_up(WorldOptions(**world), AgentOptions(policy=policy))
    steps = []
    play(agent, made, seed, [lambda seen, _: steps.append((seen.position, seen.last_action))])
    return steps


class Graph:
    def __init__(self, namespace, folder):
        self.namespace, self.folder = namespace, folder
        self.processes, self.hosted, self.heard = [], {}, defaultdict(list)
        self.context = rclpy.Context()
        self.context.init()
        self.probe = rclpy.create_node("probe", namespace=namespace, context=self.context)
        self.executor = SingleThreadedExecutor(context=self.context)
        self.executor.add_node(self.probe)
        self.listen(topics.DIAGNOSTICS)

    def listen(self, *wanted):
        for topic in wanted:
            take = self.heard[topic.name].append
            self.probe.create_subscription(topic.type, topic.name, take, topic.offered)

    def follow(self):
        """Hears every step. Give the world `wait_for="probe"`."""
        self.listen(topics.OBSERVATION, topics.OUTCOME)

    def spawn(self, name, prefix=(), env=None, namespace=None, **parameters):
        """Starts a node's executable."""
        command = [*prefix, str(share() / "scripts" / name), "--ros-args"]
        command += ["-r", f"__ns:={namespace or self.namespace}"]
        for key, value in ({"policy": "greedy"} | parameters).items():
            command += ["-p", f"{key}:={json.dumps(value)}"]
        return self.run(command, env)

    def run(self, command, env=None):
        path = os.pathsep.join([str(Path(PBRMS).parent), os.environ["PATH"]])
        log = self.folder / f"{len(self.processes)}.log"
        with log.open("w") as file:
            process = subprocess.Popen(
                command,
                env=os.environ | {"PATH": path} | (env or {}),
                stdout=file,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        process.output = log.read_text
        self.processes.append(process)
        return process

    def host(self, *names, **parameters):
        """Starts nodes in this process, which is quicker. A name may be a node's class."""
        values = {"policy": "greedy", "keep_alive": True} | parameters
        overrides = [Parameter(key, value=value) for key, value in values.items()]
        for name in names:
            kind = node_class(name) if isinstance(name, str) else name
            node = kind(
                context=self.context, namespace=self.namespace, parameter_overrides=overrides
            )
            self.hosted[node.get_name()] = node
            node.start()
            self.executor.add_node(node)

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not (result := condition()):
            assert time.monotonic() < deadline, "\n".join(p.output() for p in self.processes)
            self.executor.spin_once(timeout_sec=0.02)
        return result

    def idle(self, seconds):
        """For showing that something does not happen."""
        end = time.monotonic() + seconds
        self.until(lambda: time.monotonic() > end)

    def exited(self, process):
        self.until(lambda: process.poll() is not None)
        return process.returncode

    def call(self, name, kind=Trigger, **fields):
        client = self.probe.create_client(kind, name)
        self.until(client.service_is_ready)
        future = client.call_async(kind.Request(**fields))
        self.until(future.done)
        self.probe.destroy_client(client)
        return future.result()

    def set(self, node, **values):
        given = [Parameter(key, value=value).to_parameter_msg() for key, value in values.items()]
        return self.call(f"{node}/set_parameters", SetParameters, parameters=given).results[0]

    def transit(self, node, label):
        transition = ChangeState.Request().transition
        transition.label = label
        return self.call(f"{node}/change_state", ChangeState, transition=transition).success

    def health(self, node):
        """The node's latest diagnostic status, if there is one."""
        statuses = (each for it in reversed(self.heard["/diagnostics"]) for each in it.status)
        return next((it for it in statuses if it.name == f"{self.namespace}/{node}"), None)

    def says(self, node, words):
        return self.until(lambda: (it := self.health(node)) and words in it.message and it)

    def reported(self, unfinished):
        """Waits for a report that is unfinished for this cause."""

        def matching():
            return [each for each in self.heard["report"] if each.unfinished == unfinished]

        return self.until(matching)[-1]

    def latest(self):
        """The turn and outcome of the last step heard."""
        outcomes = self.heard["outcome"]
        return from_values(outcomes[-1], Outcome) if outcomes else (None, None)

    def reach(self, step):
        return self.until(lambda: (turn := self.latest()[0]) and turn.step >= step and turn)

    def episodes(self, count=1):
        """Waits for that many to end, and gives them in the form of `alone`."""
        ends, read = [], 0

        def ended():
            nonlocal read
            for message in self.heard["observation"][read:]:
                seen, final = from_observation(message)
                ends.extend([seen.episode] * (final and seen.episode not in ends))
                read += 1
            return len(ends) >= count

        self.until(ended)
        steps = defaultdict(dict)
        for seen, _ in map(from_observation, self.heard["observation"]):
            entry = seen.position, seen.last_action
            assert steps[seen.episode].setdefault(seen.step, entry) == entry
        turns = [from_values(message, Outcome)[0] for message in self.heard["outcome"]]
        assert len(turns) == len(set(turns)), "the world took a step twice"
        return [[entry for _, entry in sorted(steps[end].items())] for end in ends[:count]]

    def close(self):
        for process in self.processes:
            if process.poll() is None:
                process.terminate()
        for process in self.processes:
            try:
                process.wait(30)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, 9)
        for node in self.hosted.values():
            node.stop()
        self.executor.shutdown()
        for node in (*self.hosted.values(), self.probe):
            node.destroy_node()
        self.context.shutdown()


def values(status):
    return {pair.key: pair.value for pair in status.values}
