"""CSV and TensorBoard logs, one of each per network and one for the evaluations."""

import csv
import io
from pathlib import Path
from typing import Any

from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from pbrms_ros.learning.job import Progress
from pbrms_ros.storage import write_atomically

Row = dict[str, Any]


def write_logs(folder: Path, progress: Progress) -> None:
    """Writes them whole from the checkpoint's reports, so a resumed run has no gap or repeat."""
    tables: dict[str, list[Row]] = {}
    for report in progress.reports:
        when = {"stage": report.stage + 1, "steps": report.steps, "seconds": report.seconds}
        scored = when | {"cpu_seconds": report.cpu_seconds} | dict(report.score)
        tables.setdefault("evaluation", []).append(scored)
        for name, network in report.networks.items():
            tables.setdefault(f"primitives/{name}", []).append(when | dict(network))
    for name, rows in tables.items():
        write_atomically(folder / f"{name}.csv", _csv(rows))
        write_atomically(folder / name / "events.out.tfevents.pbrms", _events(rows))


def _csv(rows: list[Row]) -> bytes:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


def _events(rows: list[Row]) -> bytes:
    data = io.BytesIO()
    writer = RecordWriter(data)
    for row in rows:
        known = {tag: value for tag, value in row.items() if value is not None and tag != "steps"}
        summary = Summary(value=[{"tag": tag, "simple_value": known[tag]} for tag in known])
        event = Event(wall_time=row["seconds"], step=row["steps"], summary=summary)
        writer.write(event.SerializeToString())
    return data.getvalue()
