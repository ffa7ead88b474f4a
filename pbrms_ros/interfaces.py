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

from pbrms_ros.errors import InputError, needs_extra
from pbrms_ros.storage import share, write_atomically

SOURCES = ("CMakeLists.txt", "package.xml", "msg", "action", "resource")
LOG = "build.log"  # Every prefix that was made here has one, and no other folder is replaced.
# The wheels bring a whole ROS, whose libraries must not be mixed with those of a sourced one.
_OF_ANOTHER_ROS = ("PYTHONPATH", "LD_LIBRARY_PATH", "_ROS_WHEELS_BOOTSTRAP_COMPLETE")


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
        remedy = "pbrms interfaces" if (prefix / LOG).is_file() else "colcon build"
        raise InputError(f"the ROS interfaces in {prefix} are of another version; run `{remedy}`")


def provide(prefix: Path | None = None, again: bool = False) -> Path:
    """Builds them unless they are up to date. Python is told only of the default prefix."""
    _require_ros()
    base, packages = _environment()
    is_default = prefix is None
    prefix = (prefix or base / "pbrms").expanduser().resolve()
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
    if is_default:
        write_atomically(packages / "pbrms_interfaces.pth", bytes(_site_packages(prefix)) + b"\n")
    sys.path.append(str(_site_packages(prefix)))
    importlib.invalidate_caches()
    return prefix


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
    return bool(spec and spec.origin and Path(spec.origin).is_relative_to(_environment()[1]))


def _environment() -> tuple[Path, Path]:
    """The folder that pip installs into for this user, and its site-packages."""
    packages = Path(sysconfig.get_path("purelib"))
    if site.ENABLE_USER_SITE and sys.prefix == sys.base_prefix and not os.access(packages, os.W_OK):
        return Path(site.getuserbase()), Path(site.getusersitepackages())
    return Path(sys.prefix), packages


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
    scripts = str(_environment()[0] / "bin")
    environment["PATH"] = os.pathsep.join([scripts, *os.get_exec_path()])
    if _uses_wheels():
        environment["AMENT_PREFIX_PATH"] = str(_environment()[0])
        environment.pop("PYTHONPATH", None)
    elif not environment.get("AMENT_PREFIX_PATH"):
        raise InputError("AMENT_PREFIX_PATH is not set; source your ROS 2's setup.bash first")
    environment["CMAKE_PREFIX_PATH"] = environment["AMENT_PREFIX_PATH"]
    return environment


def _require_tools(path: str) -> None:
    def have(*names: str) -> bool:
        return any(shutil.which(name, path=path) for name in names)

    c_compiler = (os.environ.get("CC") or "cc").split()[0]
    cpp_compiler = (os.environ.get("CXX") or "c++").split()[0]
    needs = {
        ("a C and C++ compiler", "g++"): have(c_compiler) and have(cpp_compiler),
        ("CMake", "cmake"): have("cmake"),
        ("make", "make"): have("ninja", "make"),
        ("Python's headers", "python3-dev"): Path(
            sysconfig.get_path("include"), "Python.h"
        ).is_file(),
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
