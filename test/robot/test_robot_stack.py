"""The adapter among a robot's other nodes: frames, skills, the start, faults and the watchdog."""

import time

import pytest

pytest.importorskip("rclpy")

import rclpy
from geometry_msgs.msg import TwistStamped
from nodes.graphs import STAGES
from pbrms.action import Skill
from rclpy.action import ActionServer, CancelResponse
from stack import COMMANDS, PARAMETERS, PERSON, Stack, TfStack

from pbrms_ros.geometry import Twist
from pbrms_ros.nodes.runtime.health import ERROR
from pbrms_ros.nodes.runtime.process import RANGE, discovery_range
from pbrms_ros.nodes.wire import robot_messages as wire
from pbrms_ros.nodes.wire import topics
from pbrms_ros.report import make_report

MARKING = PARAMETERS | {"skills": "none"}


@pytest.fixture(autouse=True)
def quick_discovery(monkeypatch):
    monkeypatch.setattr("pbrms_ros.nodes.adapter.checkup.DISCOVERY_S", 0.5)


def report_of(graph):
    return make_report(graph.hosted["controller"].controller)


def assert_marked_the_person(stack):
    stack.until(lambda: stack.is_over)
    (person,) = report_of(stack.graph).people
    assert abs(complex(person.x, person.y) - PERSON) < 0.25
    assert (person.state, person.helped_step) == ("MARKED", None)
    assert stack.sim.is_home
    assert stack.sim.collisions == 0


def test_it_is_silent_until_the_start_and_then_marks_people(graph):
    stack = Stack(graph)
    graph.host("robot", "watchdog", *STAGES, wait_for_start=True, **MARKING)
    refusal = graph.call("world/start")
    assert not refusal.success
    assert "nothing fresh on scan" in refusal.message
    stack.says("waiting for the start")
    assert not stack.commands
    assert not graph.heard["outcome"]
    assert graph.call("world/start").success
    assert_marked_the_person(stack)


def test_poses_mounts_and_detections_go_through_tf(graph):
    pytest.importorskip("tf2_ros")
    pytest.importorskip("vision_msgs")
    stack = TfStack(graph)
    stack.silent = {"map", "tf_static"}
    graph.host("robot", *STAGES, use_tf=True, **MARKING)
    stack.says("TF has no transform from base_link to laser")
    stack.says("TF has no transform from map to base_link")
    stack.silent = set()
    assert_marked_the_person(stack)


def test_the_stand_in_plays_the_detector_and_talk(graph):
    stack = Stack(graph, people=[])
    stack.silent = {"detections"}
    stack.publish_map()
    graph.host("robot", "stand_in", *STAGES, people_at="2.8 1.5; 40 40", **PARAMETERS)
    stack.until(lambda: stack.is_over)
    (person,) = report_of(graph).people
    assert abs(complex(person.x, person.y) - PERSON) < 0.25
    assert person.helped_step
    assert graph.hosted["stand_in"].extras.met == {PERSON}


def test_odometry_is_not_labelled_map(graph):
    stack = Stack(graph)
    graph.listen(topics.MAP)
    graph.host("robot", *STAGES, **MARKING | {"localiser_timeout": None})
    stack.until(lambda: graph.heard["belief_map"])
    assert {it.header.frame_id for it in graph.heard["belief_map"]} == {"odom"}


class Talker:
    """A skill's server that ends each goal when the test says so."""

    def __init__(self, graph):
        self.goals = []
        self._server = ActionServer(
            graph.probe,
            Skill,
            "skills/talk",
            execute_callback=self._end,
            handle_accepted_callback=self.goals.append,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
        )

    def _end(self, goal):
        if goal.is_cancel_requested:
            goal.canceled()
            return Skill.Result()
        goal.abort()
        return Skill.Result(cause=Skill.Result.NO_ANSWER, message="too loud here")


def test_a_skill_action_has_a_target_and_is_cancelled_by_a_pause_or_an_abort(graph):
    stack = Stack(graph)
    talker = Talker(graph)
    graph.host("robot", "watchdog", *STAGES, skill_timeout=600, **PARAMETERS)
    stack.until(lambda: talker.goals)
    target = talker.goals[0].request.target
    assert target.header.frame_id == "map"
    assert abs(complex(target.point.x, target.point.y) - PERSON) < 0.25
    talker.goals[0].publish_feedback(Skill.Feedback(progress=0.5, note="listening"))
    stack.says("talk 50% listening")

    graph.call("world/pause")
    graph.until(lambda: talker.goals[0].is_cancel_requested)
    talker.goals[0].execute()
    graph.call("world/resume")
    stack.until(lambda: len(talker.goals) == 2)
    people = graph.hosted["controller"].controller.belief.census.people.all
    assert not any(person.failures for person in people.values())

    talker.goals[1].execute()
    stack.says("talk failed: there was no answer: too loud here")
    stack.until(lambda: len(talker.goals) == 3)
    graph.call("controller/abort")
    graph.until(lambda: talker.goals[2].is_cancel_requested)
    talker.goals[2].execute()
    stack.until(lambda: stack.is_over)
    assert len(talker.goals) == 3
    assert report_of(graph).helped == 0


def test_it_names_what_is_missing_or_skewed(graph, capfd):
    stack = Stack(graph, listens=False)
    graph.host("robot", **PARAMETERS)
    said = graph.until(lambda: (it := graph.health("world")) and it.level == ERROR and it).message
    for words in ("nothing has come on /clock", "no base listens to", "skills/talk"):
        assert words in said
    assert f"nobody publishes {graph.namespace}/scan" in said
    assert f"nobody publishes {graph.namespace}/scan" in capfd.readouterr().err
    stack.skew_s = -30
    stack.says("scan: its stamps are about 30 s behind")
    stack.says("no watchdog node runs")


@pytest.mark.parametrize(
    ("kind", "qos", "words"),
    [
        (TwistStamped, topics.RELIABLE, "set stamped:=true"),
        (COMMANDS.type, topics.LATCHED, "the QoS of base does not match"),
    ],
)
def test_it_names_a_base_that_cannot_hear_it(graph, kind, qos, words):
    context = rclpy.Context()  # One participant cannot have a topic with two types.
    context.init()
    base = rclpy.create_node("base", namespace=graph.namespace, context=context)
    base.create_subscription(kind, "cmd_vel", print, qos)
    graph.host("robot", **MARKING)
    Stack(graph, listens=False).says(words)
    assert not graph.heard["outcome"]
    base.destroy_node()
    context.shutdown()


def test_it_says_when_its_commands_move_nothing(graph):
    stack = Stack(graph)
    stack.has_power = False
    graph.host("robot", *STAGES, **MARKING)
    checkup = graph.hosted["world"].checkup
    stack.until(lambda: any(command != Twist() for command in stack.commands))
    began_s = stack.now
    stack.until(lambda: "move nothing" in " ".join(checkup.obstacles_to_start(pilot(graph))))
    assert stack.now - began_s < 10
    stack.has_power = True
    assert_marked_the_person(stack)


def pilot(graph):
    return graph.hosted["world"].pilot


@pytest.mark.parametrize("joystick", [False, True])
def test_the_watchdog_stops_a_robot_whose_driver_was_killed(graph, joystick, record_property):
    stack = Stack(graph)
    graph.host("watchdog", *STAGES, **MARKING)
    driver = graph.spawn("robot", **{name: it for name, it in MARKING.items() if it is not None})
    stick = graph.probe.create_publisher(*COMMANDS)
    stack.until(lambda: stack.commands[-3:] and all(it != Twist() for it in stack.commands[-3:]))
    if joystick:
        graph.call("world/pause")
        graph.idle(0.6)
    driver.kill()
    killed_s = time.monotonic()
    if joystick:
        first = len(stack.commands)
        while time.monotonic() < killed_s + 1:
            stick.publish(wire.to_twist(Twist(0.1)))
            graph.idle(0.05)
        assert set(stack.commands[first:]) == {Twist(0.1)}
    else:
        graph.until(lambda: stack.commands[-1] == Twist())
        record_property("stopped_after_s", time.monotonic() - killed_s)
        graph.says("watchdog", "the robot was stopped")


@pytest.mark.parametrize(
    ("environment", "for_robot", "expected"),
    [
        ({}, True, "SUBNET"),
        ({RANGE: "SUBNET", "ROS_DISTRO": "jazzy"}, True, "SUBNET"),
        ({RANGE: "LOCALHOST"}, True, "LOCALHOST"),
        ({RANGE: "SUBNET", "ROS_DISTRO": "jazzy", "PBRMS_REAL_ROBOT": "1"}, False, "SUBNET"),
        ({RANGE: "SUBNET", "ROS_DISTRO": "jazzy", "PBRMS_REAL_ROBOT": "0"}, True, "LOCALHOST"),
        ({}, False, "LOCALHOST"),
    ],
)
def test_only_a_real_robot_follows_the_discovery_setting_of_ros(environment, for_robot, expected):
    assert discovery_range(environment, for_robot) == expected
