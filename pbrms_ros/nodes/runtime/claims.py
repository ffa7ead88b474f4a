"""Claims on a role in a graph, which one process of a machine holds at a time. This needs no ROS.

A claim is a socket in Linux's abstract namespace. So taking it is atomic, it holds between users,
it needs no writable folder, and it goes with its process. Whoever connects is told who holds it.
"""

import errno
import hashlib
import socket
import threading
from contextlib import suppress
from itertools import count

SOLE_ROLES = ("world", "controller", "surface", "policy")
_ASK_SECONDS = 1.0


class Taken(Exception):
    """Its text says who holds the claim."""


class Claim:
    def __init__(self, domain: int, namespace: str, role: str, holder: str) -> None:
        """Raises Taken."""
        address = _address(domain, namespace, role)
        self._socket = socket.socket(socket.AF_UNIX)
        try:
            self._socket.bind(address)
        except OSError as error:
            self._socket.close()
            if error.errno == errno.EADDRINUSE:
                raise Taken(_ask(address)) from None
            raise
        self._socket.listen()
        self._thread = threading.Thread(target=self._answer, args=[holder], daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._socket.shutdown(socket.SHUT_RDWR)  # This ends the thread's wait.
        self._thread.join()
        self._socket.close()

    def _answer(self, holder: str) -> None:
        with suppress(OSError):
            while True:
                asker, _ = self._socket.accept()
                with asker, suppress(OSError):
                    asker.sendall(holder.encode())


def claim_graph(domain: int, wanted: str) -> tuple[str, Claim]:
    """A namespace in which no graph runs: the wanted one, or else that with a number."""
    for number in count(1):
        namespace = wanted if number == 1 else f"{wanted.rstrip('/') or '/pbrms'}_{number}"
        if not any(_is_held(_address(domain, namespace, role)) for role in SOLE_ROLES):
            with suppress(Taken):
                return namespace, Claim(domain, namespace, "graph", "pbrms bringup")
    raise AssertionError("the numbers have no end")


def _address(domain: int, namespace: str, role: str) -> str:
    # An address has room for 107 bytes, and a namespace may be longer.
    place = hashlib.sha256(namespace.strip("/").encode()).hexdigest()[:32]
    return f"\0pbrms/{domain}/{place}/{role}"


def _is_held(address: str) -> bool:
    with socket.socket(socket.AF_UNIX) as asker:
        asker.setblocking(False)
        return asker.connect_ex(address) != errno.ECONNREFUSED


def _ask(address: str) -> str:
    with socket.socket(socket.AF_UNIX) as asker, suppress(OSError):
        asker.settimeout(_ASK_SECONDS)
        asker.connect(address)
        if answer := asker.recv(1024):
            return answer.decode(errors="replace")
    return "a process of this machine that does not answer"
