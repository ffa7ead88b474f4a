"""Says why the `gazebo` node cannot use the Gazebo that this Python has."""

import pkgutil
import re
import sys

# Before Jetty, the number of a release was part of each module's name, as in gz.sim8.
_OLDER = {"7": "Garden", "8": "Harmonic", "9": "Ionic"}
_INSTALL = "`make gazebo` installs Jetty with pbrms into .venv-gazebo"


def why_unusable(error: ImportError) -> str:
    """Takes the error from importing Jetty's modules."""
    if not (gz := sys.modules.get("gz")):
        return f"{error.name} is not installed. {_INSTALL}; see docs/gazebo.md"
    modules = " ".join(module.name for module in pkgutil.iter_modules(gz.__path__))
    if numbers := re.findall(r"\bsim(\d)\b", modules):
        return (
            f"this Python has Gazebo {_OLDER.get(max(numbers), 'of an older release')}, and the "
            f"gazebo node needs Jetty. {_INSTALL}; docs/gazebo.md also shows how to use Harmonic "
            "through ros_gz_bridge"
        )
    return f"Gazebo Jetty's Python bindings do not load: {error}. {_INSTALL}"
