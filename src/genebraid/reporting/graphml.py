"""A network as GraphML, without indentation or empty values."""

from collections.abc import Iterator
from html import escape
from itertools import count

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from genebraid.reporting.markup import joined, lines, numbers, pieces, texts

_TYPES = {"f": "double", "i": "double", "u": "double", "b": "boolean"}


def graphml(nodes: pd.DataFrame, edges: pd.DataFrame) -> Iterator[bytes]:
    """The `source` and `target` of `edges` are rows of `nodes`. Other columns are attributes."""
    yield b'<?xml version="1.0" encoding="UTF-8"?>\n'
    yield b'<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    # Numbers, since Gephi takes keys such as "r" and "z" for colours and places.
    counter = count()
    node_keys = dict(zip(nodes.columns, counter, strict=False))
    edge_keys = dict(zip(edges.columns.drop(["source", "target"]), counter, strict=False))
    for kind, table, keys in (("node", nodes, node_keys), ("edge", edges, edge_keys)):
        for name, key in keys.items():
            about = f'attr.name="{escape(name)}" attr.type="{_type(table[name])}"'
            yield f'<key id="{key}" for="{kind}" {about}/>\n'.encode()
    yield b'<graph id="G" edgedefault="undirected">\n'
    for positions, rows in pieces(nodes):
        start = joined('<node id="n', positions.cast(pa.string()), '">')
        yield lines(start, *_data(rows, node_keys), "</node>")
    for _, rows in pieces(edges):
        source, target = numbers(rows["source"]), numbers(rows["target"])
        start = joined('<edge source="n', source, '" target="n', target, '">')
        yield lines(start, *_data(rows, edge_keys), "</edge>")
    yield b"</graph>\n</graphml>\n"


def _type(column: pd.Series) -> str:
    return _TYPES.get(column.dtype.kind, "string")


def _data(rows: pd.DataFrame, keys: dict[str, int]) -> Iterator[pa.Array]:
    for name, key in keys.items():
        if _type(column := rows[name]) == "string":
            values = texts(column, lambda value: escape(str(value), quote=False))
        else:
            values = pc.replace_substring(numbers(column), "inf", "Infinity")
        yield joined(f'<data key="{key}">', values, "</data>")
