"""Two hosts, as network namespaces, on a cable that loses packets. It needs no netem.

Run as a script inside a new namespace, this file makes the host's end and hands it to the test.
"""

import fcntl
import os
import random
import select
import socket
import struct
import subprocess
import sys
import threading

TUNSETIFF, TUN_WITHOUT_HEADER = 0x400454CA, 0x1001
ADDRESSES = ("10.77.0.1", "10.77.0.2")
UNSHARE = ["unshare", "--map-root-user", "--net", "--mount"]


class Cable:
    def __init__(self):
        self.loss, self.packets, self._open = 0.0, 0, True
        self._holders, self._ends, self._lines = [], [], []
        for address in ADDRESSES:
            ours, theirs = socket.socketpair()
            with theirs:
                command = [*UNSHARE, sys.executable, __file__, address]
                self._holders.append(subprocess.Popen(command, stdin=theirs))
            self._ends += socket.recv_fds(ours, 1, 1)[1]
            self._lines.append(ours)
        self.works = len(self._ends) == 2
        self._thread = threading.Thread(target=self._carry)
        self._thread.start()

    def on(self, host):
        """What to put before a command, to run it on host 0 or 1."""
        target = ["--target", str(self._holders[host].pid), "--preserve-credentials"]
        return ["nsenter", *target, "--user", "--net", "--mount"]

    def close(self):
        self._open = False
        self._thread.join()
        for line, holder in zip(self._lines, self._holders, strict=True):
            line.close()
            holder.wait()
        for end in self._ends:
            os.close(end)

    def _carry(self):
        draws = random.Random(0)
        while self._open and self.works:
            for end in select.select(self._ends, [], [], 0.1)[0]:
                packet = os.read(end, 65536)
                self.packets += packet[0] >> 4 == 4 and packet[9] == socket.IPPROTO_UDP
                if draws.random() >= self.loss:
                    os.write(sum(self._ends) - end, packet)


if __name__ == "__main__":
    end = os.open("/dev/net/tun", os.O_RDWR)
    fcntl.ioctl(end, TUNSETIFF, struct.pack("16sH", b"cable", TUN_WITHOUT_HEADER))
    for command in (
        "mount -t tmpfs tmpfs /dev/shm",  # Or Fast DDS would go round the cable.
        "ip link set lo up",
        f"ip address add {sys.argv[1]}/24 dev cable",
        "ip link set cable up",
        "ip route add default dev cable",
    ):
        subprocess.run(command.split(), check=True)
    line = socket.socket(fileno=0)
    socket.send_fds(line, [b"."], [end])
    line.recv(1)
