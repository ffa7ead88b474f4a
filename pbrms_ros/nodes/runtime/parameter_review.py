"""Checks a parameter file as the nodes that read it would. This needs no ROS."""

import re
from collections.abc import Iterator
from pathlib import Path

from pbrms_ros.errors import InputError
from pbrms_ros.machines.review import Finding
from pbrms_ros.nodes.runtime.parameter_file import Section, Setting, read_sections
from pbrms_ros.nodes.runtime.parameters import KNOWN, MODELS, NodeParameters, misspelt
from pbrms_ros.specs.documents import override

_OCTAL = re.compile(r"[+-]?0[0-7]+")


def review_parameters(file: Path) -> Iterator[Finding]:
    """A section for a node of another name is not ours to refuse, but may be for a renamed one."""
    for section in read_sections(file):
        ours = section.node_name is None or section.node_name in MODELS
        for name, setting in section.settings.items():
            where = f"{file}:{setting.line}: {section.nodes}: {name}"
            if cause := _fault(section, name, setting):
                yield Finding(f"{where}: {cause}", fatal=ours)
            elif ours and (cause := _surprise(section, name, setting)):
                yield Finding(f"{where}: {cause}", fatal=False)
        for name, setting in section.outdone:
            cause = f"is set on line {section.settings[name].line} too, and ROS takes that value"
            yield Finding(f"{file}:{setting.line}: {section.nodes}: {name}: {cause}", fatal=False)


def _readers(section: Section) -> tuple[type[NodeParameters], ...]:
    everyone = tuple(model for models in MODELS.values() for model in models)
    return MODELS.get(section.node_name or "", everyone)


def _fault(section: Section, name: str, setting: Setting) -> str | None:
    if name == "use_sim_time":
        return None if isinstance(setting.value, bool) else "should be true or false"
    readers = _readers(section)
    if name not in KNOWN:
        return misspelt(name, {field for model in readers for field in model.model_fields})
    try:
        for model in readers:
            if name in model.model_fields:
                override(model(), **{name: setting.value})
    except InputError as error:
        return str(error).partition(": ")[2]
    return None


def _surprise(section: Section, name: str, setting: Setting) -> str | None:
    if name in KNOWN and not any(name in model.model_fields for model in _readers(section)):
        return f"the {section.node_name} has no such parameter, and ignores it"
    is_number = isinstance(setting.value, int)
    if is_number and _OCTAL.fullmatch(setting.text) and int(setting.text) != setting.value:
        return f"ROS reads {setting.text} as octal, which is {setting.value}"
    return None
