"""Keeps users' names from acting on the text that they stand in."""

import re

# Control characters, Unicode's line breaks, the marks that reorder a line, and lone surrogates.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def one_line(text: str) -> str:
    """Spells out what would break the line or command a terminal, as in `\\n`."""
    return _ACTIVE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
