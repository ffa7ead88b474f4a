"""Builds our ROS messages and actions after a pip install, and says whether they are there.

They go into an ament prefix of their own, beside what `ros2 launch` looks for. Sourcing that prefix
shows pbrms to ROS's tools without showing them the other libraries of this Python environment.
"""

import fcntl
import importlib
import os
import shlex
import shutil
import site
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from pbrms_ros.errors import InputError, needs_extra
from pbrms_ros.storage import share, write_atomically

SOURCES = ("CMakeLists.txt", "package.xml", "msg", "action", "resource")
LOG = "build.log"  # Every prefix that was made here has one, and no other folder is replaced.
# The wheels bring a whole ROS, whose libraries must not be mixed with those of a sourced one.
_OF_ANOTHER_ROS = ("PYTHONPATH", "LD_LIBRARY_PATH", "_ROS_WHEELS_BOOTSTRAP_COMPLETE")


class _Environment(NamedTuple):
    """Where pip installs for this user."""

    base: Path
    site_packages: Path


def found_prefix() -> Path | None:
    """Where this process would import them from."""
    spec = find_spec("pbrms")
    # A checkout named pbrms looks like a package too, but has no __init__.py.
    folders = Path(spec.origin).parents if spec and spec.origin else ()
    return next((it for it in folders if (it / "share/pbrms/msg").is_dir()), None)


def is_current(prefix: Path) -> bool:
    return _definitions(share()).items() <= _definitions(prefix / "share/pbrms").items()


def require() -> None:
    """Call it before importing a module that uses ROS."""
    _require_ros()
    if (prefix := found_prefix()) is None:
        raise InputError("the ROS interfaces are not built; run `pbrms interfaces`")
    if not is_current(prefix):
        raise InputError(
            f"the ROS interfaces in {prefix} are of another version; run `{_command_for(prefix)}`"
        )


def provide(prefix: Path | None = None, again: bool = False) -> Path:
    """Builds them unless they are up to date. Python is told only of the default prefix."""
    _require_ros()
    if not prefix and (found := found_prefix()) and not (found / LOG).is_file():
        require()  # colcon keeps these.
        return found
    prefix = prefix.expanduser().resolve() if prefix else _default_prefix()
    try:
        with _locked(prefix.parent):
            if prefix.exists() and any(prefix.iterdir()) and not (prefix / LOG).is_file():
                raise InputError(f"{prefix}: holds other files; choose a new folder with --prefix")
            if again or not (is_current(prefix) and _site_packages(prefix).is_dir()):
                print(f"pbrms: building the ROS interfaces in {prefix}", file=sys.stderr)
                _build(prefix)
            _link_shipped_files(prefix)
    except OSError as error:
        raise InputError(
            f"{prefix}: cannot write: {error.strerror}; "
            "run `pbrms interfaces` as its owner, or with --prefix"
        ) from None
    write_atomically(prefix / "setup.sh", _setup_script(prefix).encode())
    if prefix == _default_prefix():
        path_file = _environment().site_packages / "pbrms_interfaces.pth"
        write_atomically(path_file, bytes(_site_packages(prefix)) + b"\n")
    sys.path.append(str(_site_packages(prefix)))
    importlib.invalidate_caches()
    return prefix


def _command_for(prefix: Path) -> str:
    if not (prefix / LOG).is_file():
        return "colcon build"
    if prefix.resolve() == _default_prefix():
        return "pbrms interfaces"
    return f"pbrms interfaces --prefix {shlex.quote(str(prefix))}"


def _default_prefix() -> Path:
    return (_environment().base / "pbrms").resolve()


def _definitions(folder: Path) -> dict[str, list[str]]:
    """The words of each file, without its comments."""
    return {
        file.name: [
            word
            for line in file.read_text(encoding="utf-8").splitlines()
            for word in line.partition("#")[0].split()
        ]
        for file in (*folder.glob("msg/*.msg"), *folder.glob("action/*.action"))
    }


def _require_ros() -> None:
    with needs_extra("ros"):
        if not find_spec("rclpy"):
            raise ModuleNotFoundError(name="rclpy")


def _uses_wheels() -> bool:
    spec = find_spec("rclpy")
    return bool(
        spec and spec.origin and Path(spec.origin).is_relative_to(_environment().site_packages)
    )


def _environment() -> _Environment:
    packages = Path(sysconfig.get_path("purelib"))
    if site.ENABLE_USER_SITE and sys.prefix == sys.base_prefix and not os.access(packages, os.W_OK):
        return _Environment(Path(site.getuserbase()), Path(site.getusersitepackages()))
    return _Environment(Path(sys.prefix), packages)


def _site_packages(prefix: Path) -> Path:
    return prefix / f"lib/python{sysconfig.get_python_version()}/site-packages"


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """A second command waits for the first one's build."""
    folder.mkdir(parents=True, exist_ok=True)
    handle = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX)
        yield
    finally:
        os.close(handle)


def _build(prefix: Path) -> None:
    """A build that fails or is interrupted leaves the last one in place."""
    environment = _build_environment()
    _require_tools(environment["PATH"])
    prefix.mkdir(exist_ok=True)
    (prefix / LOG).write_bytes(b"")
    with TemporaryDirectory() as work, TemporaryDirectory(dir=prefix.parent) as beside:
        source = _copy_sources(Path(work) / "source")
        build = f"{work}/build"
        made = Path(beside) / "new"
        for arguments in (
            ["-S", str(source), "-B", build, *_cmake_options(prefix, environment["PATH"])],
            ["--build", build, "--parallel", str(len(os.sched_getaffinity(0)))],
            ["--install", build, "--prefix", str(made)],
        ):
            _run_cmake(arguments, environment, prefix / LOG)
        # This would hide pip's record of pbrms, and with it the worlds' entry points.
        for record in _site_packages(made).glob("*.egg-info"):
            shutil.rmtree(record)
        shutil.copy(prefix / LOG, made)
        prefix.rename(Path(beside) / "old")
        made.rename(prefix)


def _build_environment() -> dict[str, str]:
    environment = dict(os.environ)
    scripts = str(_environment().base / "bin")
    environment["PATH"] = os.pathsep.join([scripts, *os.get_exec_path()])
    if _uses_wheels():
        environment["AMENT_PREFIX_PATH"] = str(_environment().base)
        environment.pop("PYTHONPATH", None)
    elif not environment.get("AMENT_PREFIX_PATH"):
        raise InputError("AMENT_PREFIX_PATH is not set; source your ROS 2's setup.bash first")
    environment["CMAKE_PREFIX_PATH"] = environment["AMENT_PREFIX_PATH"]
    return environment


def _require_tools(path: str) -> None:
    def have(*names: str) -> bool:
        return any(shutil.which(name, path=path) for name in names)

    commands = os.environ.get("CC") or "cc", os.environ.get("CXX") or "c++"
    compilers = [command.partition(" ")[0] for command in commands]
    headers = Path(sysconfig.get_path("include"))
    # By what is needed, and the Ubuntu package that has it.
    needs = {
        ("a C and C++ compiler", "g++"): all(map(have, compilers)),
        ("CMake", "cmake"): have("cmake"),
        ("make", "make"): have("ninja", "make"),
        ("Python's headers", "python3-dev"): (headers / "Python.h").is_file(),
    }
    if missing := [need for need, is_met in needs.items() if not is_met]:
        names, packages = zip(*missing, strict=True)
        raise InputError(
            f"building the ROS interfaces needs {', and '.join(names)}; "
            f"on Ubuntu: sudo apt install {' '.join(packages)}"
        )
    if _uses_wheels():
        with needs_extra("ros"):
            importlib.import_module("ament_package")


def _copy_sources(folder: Path) -> Path:
    """ROS's generators fail on some characters that a checkout's path may have."""
    folder.mkdir()
    for name in SOURCES:
        copy = shutil.copytree if (share() / name).is_dir() else shutil.copyfile
        copy(share() / name, folder / name)
    return folder


def _cmake_options(prefix: Path, path: str) -> list[str]:
    values = {
        "CMAKE_INSTALL_PREFIX": prefix,
        "Python3_EXECUTABLE": sys.executable,
        "PYTHON_INSTALL_DIR": _site_packages(Path()),
        "BUILD_TESTING": "OFF",
        "PBRMS_INTERFACES_ONLY": "ON",
        # No C++ node can run on the wheels, and their type supports take half of the time.
        "PBRMS_CPP": "OFF" if _uses_wheels() else "ON",
        "PBRMS_UNSET": ";".join(_OF_ANOTHER_ROS) if _uses_wheels() else "",
    }
    generator = "Ninja" if shutil.which("ninja", path=path) else "Unix Makefiles"
    return ["-G", generator, *(f"-D{name}={value}" for name, value in values.items())]


def _run_cmake(arguments: list[str], environment: dict[str, str], log: Path) -> None:
    with log.open("ab") as file:
        done = subprocess.run(["cmake", *arguments], env=environment, stdout=file, stderr=file)
    if done.returncode:
        raise InputError(f"building the ROS interfaces failed; {log} says why")


def _link_shipped_files(prefix: Path) -> None:
    """File by file, since `ros2 launch` does not look into linked folders."""
    for name in ("config", "launch"):
        links = prefix / "share/pbrms" / name
        shutil.rmtree(links, ignore_errors=True)
        shutil.copytree(share() / name, links, copy_function=os.symlink)
    shutil.copytree(share() / "scripts", prefix / "lib/pbrms", dirs_exist_ok=True)


def _setup_script(prefix: Path) -> str:
    folders = {
        "AMENT_PREFIX_PATH": prefix,
        "CMAKE_PREFIX_PATH": prefix,
        "LD_LIBRARY_PATH": prefix / "lib",
        "PYTHONPATH": _site_packages(prefix),
    }
    lines = [
        f'export {name}={shlex.quote(str(folder))}"${{{name}:+:${name}}}"'
        for name, folder in folders.items()
    ]
    return "\n".join(["# Source this after ROS 2's own setup file.", *lines, ""])
