"""Runs trials on Ray: on this machine alone, or on a cluster by its address."""

import logging
import os
import socket
from collections.abc import Iterator, Sequence
from pathlib import Path
from unittest.mock import patch
from urllib.parse import urlsplit

from pbrms_ros.errors import InputError, needs_extra
from pbrms_ros.learning.experiments.trials import Parcel, Trial, run_trial

RETRIES = 3  # For a trial whose worker dies.


def run_on_ray(
    trials: Sequence[Trial], out: Path, command: str, address: str | None, workers: int | None
) -> Iterator[Parcel]:
    """Yields each trial as it ends. One that fails does not stop the others."""
    if not trials:
        return
    _connect(address, workers)
    import ray

    task = ray.remote(num_cpus=1, max_retries=RETRIES)(run_trial)
    pending = {task.remote(trial, out.resolve(), command): trial for trial in trials}
    failures = []
    try:
        while pending:
            (done,), _ = ray.wait(list(pending))
            trial = pending.pop(done)
            try:
                yield ray.get(done)
            except ray.exceptions.RayError as error:
                failures.append(f"{trial.name}: {getattr(error, 'cause', error)}")
    finally:
        ray.shutdown()
    if failures:
        raise InputError("these trials failed; the others are kept: " + "; ".join(failures))


def _connect(address: str | None, workers: int | None) -> None:
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if address is None:
        # Whoever can reach Ray can run code on it. Despite its name, this keeps it on loopback.
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    with needs_extra("sweep"):
        import ray
    # Even with the dashboard and usage reports off, this server asks cloud metadata services where
    # it is running. Tasks do not need it, and Ray has no option to leave it out. If a later Ray
    # renames the method, `patch` raises, and so Ray never starts with the server.
    with patch("ray._private.node.Node.start_api_server"):
        if address is None:
            ray.init(
                "local", num_cpus=workers, include_dashboard=False, logging_level=logging.ERROR
            )
            return
        try:
            _knock(address)
            ray.init(address, logging_level=logging.ERROR)
        except (OSError, ValueError, RuntimeError) as error:
            raise InputError(f"--address: cannot join Ray at {address!r}: {error}") from None


def _knock(address: str) -> None:
    """Ray would try a dead address for many minutes, and takes some words as an order to start
    a cluster of its own, open to the network."""
    head = urlsplit(address if "://" in address else f"//{address}")
    if not (head.hostname and head.port):
        raise ValueError("write HOST:PORT, or leave the option out to use this machine")
    socket.create_connection((head.hostname, head.port), timeout=10).close()
