"""Safetensors files that carry a format version, a note and their own checksum."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from pbrms_ros.errors import InputError
from pbrms_ros.storage import write_atomically

FORMAT = 1
Arrays = dict[str, NDArray[Any]]
_NUMBER_TYPES = ("BOOL", "U8", "I8", "U16", "I16", "U32", "I32", "U64", "I64", "F16", "F32", "F64")


def write_tensors(path: Path, arrays: Arrays, note: str = "") -> None:
    # One key, because safetensors orders several at random, and equal runs should give equal files.
    header = f"{FORMAT} {_checksum(arrays, note)} {note}"
    write_atomically(path, save(arrays, {"pbrms": header}))


def read_tensors(path: Path) -> tuple[Arrays, str]:
    with _open(path) as file:
        checksum, note = _header(path, file)
        arrays = {}
        for name in file.keys():  # noqa: SIM118
            if (kind := file.get_slice(name).get_dtype()) not in _NUMBER_TYPES:
                raise InputError(f"{path}: {name:.60}: pbrms reads no numbers of the type {kind}")
            arrays[name] = file.get_tensor(name)
    if checksum != _checksum(arrays, note):
        raise InputError(f"{path}: corrupt: the contents do not match their checksum")
    return arrays, note


def read_note(path: Path) -> str:
    """Without reading the arrays, and so without the checksum."""
    with _open(path) as file:
        return _header(path, file)[1]


@contextmanager
def _open(path: Path) -> Iterator[Any]:
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    try:
        with safe_open(path, "numpy") as file:
            yield file
    except InputError:
        raise
    except (SafetensorError, OSError, TypeError, ValueError) as error:
        raise InputError(f"{path}: not readable as safetensors: {error}") from None


def _header(path: Path, file: Any) -> tuple[str, str]:
    """The checksum and the note."""
    header = (file.metadata() or {}).get("pbrms", "")
    if header.count(" ") < 2:
        raise InputError(f"{path}: not written by pbrms: it has no format version")
    version, checksum, note = header.split(" ", 2)
    if version != str(FORMAT):
        raise InputError(f"{path}: has format {version:.20}, but this pbrms reads format {FORMAT}")
    return checksum, note


def nest(prefix: str, arrays: Arrays) -> Arrays:
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def under(prefix: str, arrays: Arrays) -> Arrays:
    """The inverse of `nest`."""
    start = f"{prefix}/"
    return {name.removeprefix(start): arrays[name] for name in arrays if name.startswith(start)}


def _checksum(arrays: Mapping[str, NDArray[Any]], note: str) -> str:
    digest = hashlib.sha256(note.encode())
    for name in sorted(arrays):
        digest.update(name.encode())
        digest.update(arrays[name].ravel().data)
    return digest.hexdigest()
