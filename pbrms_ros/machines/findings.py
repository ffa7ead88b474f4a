"""What a review reports."""

from typing import NamedTuple

from pbrms_ros.specs.documents import Document, Place


class Finding(NamedTuple):
    message: str  # Names the file, the place and the cause.
    fatal: bool = True  # If not, the mission runs, but probably not as its author means.


def finding(document: Document, place: Place, cause: str, *, fatal: bool = True) -> Finding:
    return Finding(str(document.error(place, cause)), fatal)
