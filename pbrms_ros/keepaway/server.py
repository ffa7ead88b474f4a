"""A field on a real rcssserver: our keepers, and our takers too if asked, over UDP."""

import select
import socket
import time
from contextlib import suppress

import numpy as np

from pbrms_ros.errors import InputError
from pbrms_ros.keepaway import physics, protocol, vision, words
from pbrms_ros.keepaway.physics import KEEPERS, PLAYERS
from pbrms_ros.keepaway.players import command, perceive
from pbrms_ros.keepaway.rules import OUT, PLAYING, TAKEN, room
from pbrms_ros.keepaway.words import Row

KEEPERS_TEAM, TAKERS_TEAM = "keepers", "takers"
# The skills take these for granted.
REQUIRED = {"keepaway": "1", "keepaway_length": "20", "keepaway_width": "20", "synch_mode": "1"}
MAX_WAIT_SECONDS = 300  # For play to begin.
MAX_WAIT_CYCLES = 3000  # For an episode that we gave up to end.


def compile_players() -> None:
    """Compiling takes longer than the server will wait for a player."""
    view = physics.new_world()
    facts, orders = words.new_tables()
    perceive(view, True, 0, facts[0], orders[0])
    vision.anticipate(view, 0, command(view, True, 0, facts, orders), np.zeros(1, np.uint64))
    vision.feel(view, 0, 0.0, 0.0)
    room(0j)
    vision.believe(view, 0, 0j, 1 + 0j, np.zeros((PLAYERS + 1, 5)))


class _Client:
    """One player's connection, and its view of the world."""

    def __init__(self, me: int, noisy: bool, view: physics.World) -> None:
        self.me, self.noisy, self.view = me, noisy, view
        self.socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self.seen = self.new_episode = self.playing = False
        self.time = 0
        self.players = PLAYERS

    def join(self, address: tuple[str, int], timeout: float) -> dict[str, str]:
        """Returns the server's parameters."""
        keeper = self.me < KEEPERS
        self.socket.settimeout(timeout)
        team = KEEPERS_TEAM if keeper else TAKERS_TEAM
        self.socket.sendto(f"(init {team} (version 15))\0".encode(), address)
        reply, own_port = self.socket.recvfrom(8192)
        self.socket.connect(own_port)
        if not reply.startswith(
            f"(init {'l' if keeper else 'r'} {self.me % KEEPERS + 1} ".encode()
        ):
            raise ConnectionError(
                f"it answered {reply[:60]!r}; the keepers must join a fresh server first"
            )
        if b"before_kick_off" not in reply:
            raise ConnectionError("play began before we joined; raise server::keepaway_start")
        return protocol.parameters(self.socket.recv(8192).decode(errors="replace"))

    def listen(self) -> None:
        """Takes in messages up to a `think`: the latest one, if the server went on without us."""
        self.new_episode = False
        while not self.read() or self._behind():
            pass

    def read(self) -> bool:
        """Takes in one message, and says whether it asks for a command."""
        message = self.socket.recv(8192).decode(errors="replace")
        if message.startswith("(sense_body"):
            self.time = int(message.split(" ", 2)[1])
            if self.noisy:
                vision.feel(self.view, self.me, *protocol.speed(message))
        elif message.startswith("(fullstate") and not self.noisy:
            self.seen = True
            if self.me == 0:  # All share one exact view, so one reading serves.
                self.players = protocol.read_fullstate(message, self.view)
        elif message.startswith("(see") and self.noisy:
            vision.believe(self.view, self.me, *protocol.read_see(message, KEEPERS_TEAM))
            self.seen, self.players = True, 1 + message.lower().count("((p")
        elif call := protocol.RESTART.match(message):
            # Play also goes on after a drop ball, which moves everyone but ends no episode.
            self.new_episode |= call[1] != "play_on" or not self.playing
            self.playing, self.seen = True, False
        return message.startswith("(think")

    def _behind(self) -> bool:
        waiting = select.select([self.socket], [], [], 0)[0]
        return bool(waiting) and self.socket.recv(16, socket.MSG_PEEK).startswith(b"(sense_body")

    def send(self, text: str) -> None:
        self.socket.send(f"{text}\0".encode())


class Server:
    """Plays on the rcssserver at host:port. Close it to leave."""

    def __init__(
        self, address: str, takers: bool = False, noisy: bool = False, timeout: float = 15
    ) -> None:
        host, _, port = address.rpartition(":")
        if not (host and port.isdecimal() and 0 < int(port) < 65536):
            raise InputError(f"--server: write host:port, such as 127.0.0.1:6000, not {address!r}")
        self.address = address
        self._dice = np.zeros(1, np.uint64)
        exact = physics.new_world()
        self._clients = [
            _Client(me, noisy, physics.new_world() if noisy else exact)
            for me in range(PLAYERS if takers else KEEPERS)
        ]
        compile_players()
        sensing = {"visible_angle": "360"} if noisy else {"fullstate_l": "1"}
        required = REQUIRED | sensing | ({"fullstate_r": "1"} if takers and not noisy else {})
        try:
            for client in self._clients:
                found = client.join((host, int(port)), timeout)
                wrong = [f"server::{k}={v}" for k, v in required.items() if found.get(k) != v]
                if wrong:
                    raise ConnectionError(f"start it with {' '.join(wrong)}")
                if not noisy:
                    client.send("(change_view wide low)")  # Unused sightings slow the server.
            self._await_play(timeout)
        except (OSError, UnicodeError) as error:
            self.close()
            raise self._failure(error) from None

    @property
    def world(self) -> physics.World:
        """The first keeper's view."""
        return self._clients[0].view

    def begin(self, facts: Row, orders: Row) -> None:
        """The server cannot be told to end an episode, so the keepers give up one under way."""
        giving_up = np.zeros_like(orders)
        for _ in range(MAX_WAIT_CYCLES):
            self._perceive(facts, orders)
            if self._clients[0].new_episode:
                return
            giving_up[:, words.SKILL] = np.where(
                facts[:, words.BALL_KICKABLE], words.KICK_OUT, words.INTERCEPT
            )
            self._cycle(facts, giving_up)
        raise self._failure(f"no episode began in {MAX_WAIT_CYCLES} cycles")

    def advance(self, facts: Row, orders: Row, limit: int) -> tuple[int, int]:
        first = self._clients[0]
        start = first.time
        while True:
            ball = first.view[physics.BALL]
            heading_for = ball[physics.POSITION] + ball[physics.VELOCITY]
            self._cycle(facts, orders)
            if first.new_episode:
                # Players are not told why an episode ended.
                return first.time - start, OUT if room(heading_for) <= 0 else TAKEN
            if self._perceive(facts, orders) or first.time - start >= limit:
                return first.time - start, PLAYING

    def close(self) -> None:
        for client in self._clients:
            with suppress(OSError), client.socket:
                client.send("(bye)")

    def _await_play(self, timeout: float) -> None:
        """Players who joined at different times are not yet in step, so each answers alone."""
        waiting = {client.socket: client for client in self._clients}
        deadline = time.monotonic() + MAX_WAIT_SECONDS
        while waiting:
            ready = select.select(list(waiting), [], [], timeout)[0]
            if not ready:
                raise TimeoutError
            if time.monotonic() > deadline:
                raise ConnectionError(f"play did not begin in {MAX_WAIT_SECONDS} s")
            for client in [waiting[each] for each in ready]:
                if client.read():
                    if client.playing:
                        del waiting[client.socket]
                    else:
                        client.send("(done)")

    def _perceive(self, facts: Row, orders: Row) -> bool:
        awaited = False
        for client in self._clients[:KEEPERS]:
            me = client.me
            awaited |= perceive(client.view, client.seen, me, facts[me], orders[me])
        return awaited

    def _cycle(self, facts: Row, orders: Row) -> None:
        try:
            for client in self._clients:
                chosen = command(client.view, client.seen, client.me, facts, orders)
                client.send(protocol.encode(chosen) + "(done)")
                if client.noisy:
                    vision.anticipate(client.view, client.me, chosen, self._dice)
            for client in self._clients:
                client.listen()
        except OSError as error:
            raise self._failure(error) from None
        if (players := self._clients[0].players) != PLAYERS:
            raise self._failure(
                f"{players} players are on the field, not 3 against 2; start two takers before "
                "server::keepaway_start is up, or add --own-takers"
            )

    def _failure(self, cause: object) -> InputError:
        silent = isinstance(cause, TimeoutError | ConnectionRefusedError)
        return InputError(f"rcssserver at {self.address}: {'no answer' if silent else cause}")
