import math
from dataclasses import replace

import pytest
from geometry_msgs.msg import PoseStamped
from graphs import NODES, STAGES
from scenes import sight
from std_msgs.msg import Header

from pbrms_ros.control.controller import Controller
from pbrms_ros.messages import Frame
from pbrms_ros.nodes.display import markers
from pbrms_ros.nodes.display.dashboard import Dashboard
from pbrms_ros.nodes.wire import geometry, topics
from pbrms_ros.nodes.wire.conversions import to_observation
from pbrms_ros.specs.documents import read
from pbrms_ros.storage import share

L_SHAPE = """
    ####????
    #k.#????
    #..#????
    #..#####
    #....@.D
    ########
"""
DISPLAYS = {
    "Map": "nav_msgs/msg/OccupancyGrid",
    "Path": "nav_msgs/msg/Path",
    "MarkerArray": "visualization_msgs/msg/MarkerArray",
}


def show(graph, seen):
    """Stands where a world would, to put one scene before the stages."""
    publisher = graph.probe.create_publisher(*topics.OBSERVATION)
    graph.until(
        lambda: (
            publisher.publish(to_observation(seen, False, 0))
            or graph.idle(0.05)
            or graph.hosted["policy"].turn == (seen.episode, seen.step)
        )
    )


def value_at(grid, position):
    origin, size = grid.info.origin, grid.info.resolution
    yaw = 2 * math.atan2(origin.orientation.z, origin.orientation.w)
    x, y = position.x - origin.position.x, position.y - origin.position.y
    column = (x * math.cos(yaw) + y * math.sin(yaw)) / size
    row = (y * math.cos(yaw) - x * math.sin(yaw)) / size
    assert (row % 1, column % 1) == pytest.approx((0.5, 0.5), abs=1e-3)
    return grid.data[int(row) * grid.info.width + int(column)]


@pytest.mark.parametrize("frame", [Frame(), Frame(0.5, -3, 7, 0.6)])
def test_a_late_listener_gets_cells_markers_and_pose_that_agree(graph, frame):
    graph.host(*STAGES)
    seen = replace(sight(L_SHAPE, ids={"k": 7, "D": 8}, corner=(-2, 5)), frame=frame)
    show(graph, seen)
    graph.listen(*topics.PICTURES)
    got = {it.name: graph.until(lambda it=it: graph.heard[it.name])[-1] for it in topics.PICTURES}
    for row, line in enumerate(L_SHAPE.split(), -2):
        for column, symbol in enumerate(line, 5):
            shade = value_at(got["belief_map"], geometry.point(frame, (row, column)))
            assert shade == {"#": 100, "D": 100, "?": -1}.get(symbol, 0)
    marks = {it.ns: it.points[0] for it in got["markers"].markers if it.points}
    labels = {it.text: it.pose.position for it in got["markers"].markers if it.text}
    robot, target = got["agent_pose"].pose.position, got["target"].pose.position
    for places, cell in (
        ((marks["key"], labels["7"]), (-1, 6)),
        ((marks["locked_door"], labels["8"]), (2, 12)),
        ((marks["robot"], robot, got["trail"].poses[0].pose.position), (2, 10)),
    ):
        assert [(it.x, it.y) for it in places] == [frame.point(*cell)] * len(places)
    assert value_at(got["reward_surface"], target) == 98 > value_at(got["reward_surface"], robot)
    if frame == Frame():
        assert marks["key"].y > robot.y and marks["key"].x < robot.x


def test_unseen_people_may_be_on_floor_that_is_out_of_view(rescue):
    controller = Controller(rescue)
    controller.step(sight("#####  #@..?  #####"))
    assert len(markers.unseen(controller, Header()).markers) == 1
    for step in range(1, 10):
        controller.step(sight("##???  #@???  ##???", step))
    dots = [dot for it in markers.unseen(controller, Header()).markers for dot in it.points]
    assert {(dot.x, dot.y) for dot in dots} == {(2, -1), (3, -1)}


def test_machines_show_the_active_state_and_the_suspended_instances(graph):
    graph.listen(topics.MACHINES, topics.STATUS)
    graph.host(*STAGES)
    show(graph, sight("######  #k.@P#  ######", ids={"k": 7}))
    texts = {it.text for it in graph.until(lambda: graph.heard["machines"])[-1].markers}
    assert {"PERSON: 0", "KEY: suspended 7"} <= texts
    status = graph.until(lambda: graph.heard["status"])[-1]
    assert (status.task, status.target.x, status.target.y) == ("rescue.PERSON", 4, -1)


def test_status_says_why_a_task_was_pre_empted_and_shows_a_stall(graph):
    graph.listen(topics.STATUS)
    graph.host(*STAGES)
    show(graph, sight("######  #k.@.#  ######", ids={"k": 7}))
    show(graph, sight("######  #k.@P#  ######", 1, ids={"k": 7}))
    graph.until(lambda: any("pre-empted" in it.why for it in graph.heard["status"]))
    for step in range(2, 16):
        show(graph, sight("######  #k.@P#  ######", step, ids={"k": 7}))
    graph.until(lambda: any(it.stalled for it in graph.heard["status"]))
    assert "stalled at step" in graph.hosted["controller"].health.complaint


def test_pictures_are_drawn_only_for_a_listener_and_only_when_new(graph, monkeypatch):
    drawn, draw = [], Dashboard._map
    monkeypatch.setattr(Dashboard, "_map", lambda self: drawn.append(1) or draw(self))
    graph.listen(topics.OUTCOME)
    graph.host(*NODES, step_rate=100, picture_rate=2)
    graph.reach(30)
    assert not drawn
    graph.listen(topics.MAP)
    graph.until(lambda: len(drawn) == 3)
    graph.call("world/pause")
    stamps = [it.header.stamp for it in graph.heard["belief_map"]]
    assert (stamps[1].sec - stamps[0].sec) * 1e9 + stamps[1].nanosec - stamps[0].nanosec > 0.3e9
    graph.idle(1.5)
    assert len(drawn) <= 5


@pytest.mark.parametrize("file", ["bringup.rviz", "search.rviz"])
def test_every_rviz_display_names_a_published_topic_with_its_type_and_qos(graph, file):
    graph.host(*STAGES)
    manager = read(share() / "config" / file).data["Visualization Manager"]
    assert manager["Global Options"]["Fixed Frame"] == graph.hosted["surface"].header().frame_id
    assert len(manager["Displays"]) == 6
    for display in manager["Displays"]:
        topic = display["Topic"]
        name = f"{graph.namespace}/{topic['Value']}"
        (offer,) = graph.until(lambda name=name: graph.probe.get_publishers_info_by_topic(name))
        assert offer.topic_type == DISPLAYS[display["Class"].removeprefix("rviz_default_plugins/")]
        for policy in ("reliability", "durability"):
            offered = getattr(offer.qos_profile, policy).name.replace("_", " ").title()
            assert offered == topic[f"{policy.title()} Policy"]


@pytest.mark.parametrize(("heading", "degrees"), [(0, 90), (1, 0), (2, -90), (3, -180)])
def test_a_heading_becomes_a_yaw_in_pose_and_transform(heading, degrees):
    stamped = PoseStamped(pose=geometry.pose(Frame(2), (1, 3), heading))
    link = geometry.transform(stamped, "agent").transform
    assert (link.translation.x, link.translation.y) == (6, -2)
    assert math.degrees(2 * math.atan2(link.rotation.z, link.rotation.w)) == pytest.approx(degrees)


def test_tf_is_published_where_its_messages_exist(graph):
    message = pytest.importorskip("tf2_msgs.msg", reason="the ROS wheels have no tf2_msgs")
    graph.listen(topics.Topic(message.TFMessage, "/tf", topics.RELIABLE))
    graph.host(*NODES, episodes=0, step_rate=20)
    link, _ = graph.until(lambda: graph.heard["/tf"])[0].transforms
    assert (link.header.frame_id, link.child_frame_id) == ("map", f"{graph.namespace[1:]}/agent")
