"""Writing a directed graph as GraphML, which Gephi, igraph and NetworkX read."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from types import MappingProxyType
from typing import NamedTuple
from xml.sax.saxutils import escape

from salticid.core.text import one_line

Attributes = Mapping[str, object]


class Edge(NamedTuple):
    """From one node's key to another's."""

    source: Hashable
    target: Hashable
    attributes: Attributes = MappingProxyType({})


def graphml_lines(
    nodes: Mapping[Hashable, Attributes],
    edges: Iterable[Edge],
    node_types: Mapping[str, str],
    edge_types: Mapping[str, str] = {},
) -> Iterator[str]:
    """The file's lines. Only the attributes that have a type, such as `string`, are written."""
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    for owner, types in (("node", node_types), ("edge", edge_types)):
        for name, kind in types.items():
            yield f'<key id="{name}" for="{owner}" attr.name="{name}" attr.type="{kind}"/>\n'
    yield '<graph edgedefault="directed">\n'
    ids = {key: f"n{number}" for number, key in enumerate(nodes)}
    for key, attributes in nodes.items():
        yield f'<node id="{ids[key]}">{_data(attributes, node_types)}</node>\n'
    for source, target, attributes in edges:
        ends = f'source="{ids[source]}" target="{ids[target]}"'
        yield f"<edge {ends}>{_data(attributes, edge_types)}</edge>\n"
    yield "</graph>\n</graphml>\n"


def _data(attributes: Attributes, names: Iterable[str]) -> str:
    values = ((name, attributes.get(name)) for name in names)
    return "".join(
        f'<data key="{name}">{escape(one_line(str(value)))}</data>'
        for name, value in values
        if value is not None
    )
