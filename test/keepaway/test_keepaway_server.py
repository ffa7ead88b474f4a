import cmath
import json
import math
import shlex
import shutil
import socket
import subprocess
import sys

import numpy as np
import pytest

from pbrms_ros.errors import InputError
from pbrms_ros.keepaway import physics, protocol
from pbrms_ros.keepaway.physics import BALL, FACING, POSITION, VELOCITY
from pbrms_ros.keepaway.server import Server

OPTIONS = (
    "keepaway=1 half_time=-1 forbid_kick_off_offside=0 use_offside=0 stamina_inc_max=3500 "
    "stamina_capacity=-1 synch_mode=1 synch_offset=80 visible_angle=360 fullstate_l=1 "
    "game_logging=0 text_logging=0 keepaway_log_dir=. keepaway_start=2"
)
# The server starts once the slow imports are done, since its clock does not wait for players.
PLAYER = """
import subprocess, sys, time
from pbrms_ros.cli.main import main
from pbrms_ros.keepaway import experiment, server
server.compile_players()
process = subprocess.Popen(["rcssserver", *sys.argv.pop(1).split()], stdout=subprocess.DEVNULL)
try:
    while ":1770 " not in open("/proc/net/udp").read() and process.poll() is None:
        time.sleep(0.02)
    main()
finally:
    process.terminate()
    process.wait()
"""


def test_commands_are_written_in_degrees():
    assert protocol.encode((physics.KICK, 50j)) == "(kick 50.00 90.00)"
    assert protocol.encode((physics.DASH, -100 + 0j)) == "(dash 100.00 180.00)"
    assert protocol.encode((physics.TURN, -9 + 0j)) == "(turn -180.00)"


def test_a_fullstate_is_read():
    world = physics.new_world()
    players = protocol.read_fullstate(
        "(fullstate 7 (pmode play_on) (score 0 0) ((b) -6 -6.5 1e-05 0.5) "
        "((p l 1 0) -3 -7 0.1 0 90 0 (stamina 8000 1 1 -1)) "
        "((p r 2 0) 4 5 0 0 180 0 (stamina 8000 1 1 -1)))",
        world,
    )
    assert players == 2
    assert world[BALL, :FACING] == pytest.approx([-6 - 6.5j, 1e-5 + 0.5j])
    assert world[0] == pytest.approx([-3 - 7j, 0.1, 1j])
    assert world[4, [POSITION, VELOCITY, FACING]] == pytest.approx([4 + 5j, 0, -1])


@pytest.mark.parametrize("degrees", range(-180, 180, 50))
def test_the_flags_give_a_players_pose(degrees):
    here, facing = 7 - 4j, cmath.rect(1, math.radians(degrees))
    flags = " ".join(
        f"((f {name}) {abs(at - here):.0f} {round(np.angle((at - here) / facing, deg=True))})"
        for name, at in protocol.FLAGS.items()
    )
    bodies = '((b) 2.5 10 0.1 -3) ((p "others" 1) 6 -20 0 0 45 0 k) ((p "others") 30 5)'
    position, heading, sight = protocol.read_see(f"(see 3 {flags} {bodies})", "keepers")
    assert abs(position - here) < 0.15
    assert abs(heading - facing) < 0.005
    assert sight[BALL, :4].tolist() == [2.5, 10, 0.1, -3]
    assert sight[3].tolist() == [6, -20, 0, 0, 45]
    assert np.isnan(sight[[0, 1, 2, 4]]).all()


def test_a_silent_server_is_named():
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match=r"rcssserver at 127.0.0.1:\d+: no answer"):
            Server(f"127.0.0.1:{silent.getsockname()[1]}", timeout=0.05)


def on_a_real_server(folder, options, words):
    """rcssserver listens on every interface, so it gets a network of its own."""
    if not shutil.which("rcssserver"):
        pytest.skip("no rcssserver on PATH")
    settings = " ".join(f"server::{option}" for option in f"{OPTIONS} {options}".split())
    words = f"keepaway --server 127.0.0.1:6000 --json {words}".split()
    script = "ip link set lo up && exec " + shlex.join(
        [sys.executable, "-c", PLAYER, settings, *words]
    )
    return subprocess.run(
        ["unshare", "-rn", "env", f"HOME={folder}", "sh", "-c", script],
        cwd=folder,
        capture_output=True,
        text=True,
        timeout=600,
    )


@pytest.mark.parametrize("vision", ["exact", "noisy"])
def test_both_teams_play_on_a_real_server_and_its_log_agrees(vision, tmp_path):
    words = f"--own-takers --keepers random --episodes 6 --vision {vision}"
    result = on_a_real_server(tmp_path, "fullstate_r=1", words)
    assert result.returncode == 0, result.stderr
    report = json.loads(result.stdout)
    logged = np.loadtxt(next(tmp_path.glob("*.kwy")), usecols=3)[:6]
    assert report["mean_seconds"] == pytest.approx(logged.mean() / 10, abs=0.01)
    assert 3 < report["mean_seconds"] < 12


def test_a_server_with_other_rules_is_refused(tmp_path):
    result = on_a_real_server(tmp_path, "keepaway_width=30", "--own-takers --keepers hold")
    assert "start it with server::keepaway_width=20 server::fullstate_r=1" in result.stderr


def test_keepers_without_takers_report_no_result(tmp_path):
    result = on_a_real_server(tmp_path, "", "--keepers hold --vision noisy")
    assert "3 players are on the field" in result.stderr
