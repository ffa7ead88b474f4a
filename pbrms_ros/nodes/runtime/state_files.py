"""Where nodes keep what their successors need. This needs no ROS."""

import os
from pathlib import Path


def state_folder(state_dir: str | None = None) -> Path:
    home = Path(os.environ.get("ROS_HOME") or "~/.ros") / "pbrms"
    return Path(state_dir or home).expanduser()


def state_file(state_dir: str | None, domain: int, node_name: str, suffix: str) -> Path:
    """`node_name` is fully qualified."""
    return state_folder(state_dir) / f"domain-{domain}{node_name.replace('/', '.')}{suffix}"
