"""A diagram as a Mermaid flowchart."""

import re

from pbrms_ros.views.diagram import FILLS, Diagram

# All that Mermaid, its Markdown or HTML could read as other than text.
_SPECIAL = re.compile(r"[^\w ,()'/=+.:→-]|(?<![^\W_])_|_(?![^\W_])|:(?! )|^[-+=]|(?<=\d)[.)](?= )")


def mermaid(diagram: Diagram) -> str:
    lines = ["flowchart TB"]
    for number, graph in enumerate(diagram.graphs):
        ids = {node: f"g{number}n{index}" for index, node in enumerate(graph)}
        lines.append(f"  subgraph g{number} [{_text(graph.name)}]")
        lines.append("    direction TB")
        for node, data in graph.nodes(data=True):
            lines.append(f"    {ids[node]}({_text(*data['lines'])}):::{data['role']}")
        for source, target, label in graph.edges(data="label"):
            lines.append(f"    {ids[source]} -->|{_text(label)}| {ids[target]}")
        lines.append("  end")
    if diagram.priorities:
        rows = [" ".join(row).strip() for row in diagram.priorities]
        lines.append(f"  priorities[{_text('Priorities, highest first', *rows)}]")
        lines.append("  style priorities text-align:left")
    roles = {role for graph in diagram.graphs for _, role in graph.nodes(data="role")}
    lines += [f"  classDef {role} fill:{FILLS[role]},color:#000" for role in sorted(roles)]
    return "\n".join(lines) + "\n"


def _text(*lines: str) -> str:
    escaped = (_SPECIAL.sub(lambda found: f"#{ord(found[0])};", line) for line in lines)
    return '"' + ("<br>".join(escaped) or " ") + '"'
