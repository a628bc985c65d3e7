"""Expression tables in text or a workbook."""

from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd

from genebraid.core.arrays import Floats
from genebraid.core.errors import InputError
from genebraid.io.cells import NumberStyle, is_gap, looks_numeric, number_style
from genebraid.io.expression.columns import Roles
from genebraid.io.expression.matrix import Matrix, assemble, check_size
from genebraid.io.expression.source import Source
from genebraid.io.layout import SEPARATORS, Layout, is_header_word
from genebraid.io.names import MERGED_COUNTS
from genebraid.io.tables import Rows, blocks_of_rows, unique_names
from genebraid.io.text import Lines, open_lines
from genebraid.runtime.parallel import stop_if_abandoned

_PARSED_AT_ONCE, _WORKING_BYTES = 2, 2**24
_SPARE_ROOM, _MOST_GUESSED = 1.5, 2**28


def read_delimited(source: Source) -> Matrix:
    layout = source.layout
    with open_lines(source.item) as lines:
        lines.skip(layout.lines_above)
        _require_header(lines, layout)
        format = f"{SEPARATORS[layout.separator]}-separated table"
        if not layout.head:
            take_rows(lines, layout, 1)
            raise lines.error("there is a header, but no rows of values under it.")
        extra = take_rows(lines, layout, source.rows_about_samples)
        layout = replace(layout, head=layout.head[len(extra) :])
        matrix = read_body(lines, layout, format, roles=source.roles, extra=extra)
    return replace(matrix, scale="counts") if MERGED_COUNTS.search(source.item.name) else matrix


def take_rows(lines: Lines, layout: Layout, count: int) -> list[list[str]]:
    rows: list[list[str]] = []
    while len(rows) < count and (line := next(lines, None)):
        if (row := layout.fit(layout.split(line), lines)) is not None:
            rows.append(row)
    return rows


def read_body(
    lines: Lines,
    layout: Layout,
    format: str,
    *,
    roles: Roles,
    extra: list[list[str]] | None = None,
    end: str = "",
) -> Matrix:
    """The rows under a header, up to the line `end`. `extra` rows describe the samples."""
    style = _style(lines, layout, roles)
    # Once glibc has freed so large a piece, it reuses a block's memory and does not map it anew.
    np.empty(_WORKING_BYTES, np.uint8)
    table, filled, size = np.empty((0, len(roles.numbers)), np.float32), 0, 0
    text: list[list[str]] = [[] for _ in roles.text]
    parsing: deque[Future[None]] = deque()  # while the next block is unpacked and split
    with ThreadPoolExecutor(_PARSED_AT_ONCE) as pool:
        for rows in blocks_of_rows(lines, layout, end):
            stop_if_abandoned()
            start, filled, size = filled, filled + len(rows.spans), size + len(rows.data)
            check_size(lines.label, *roles.shape(filled))
            while len(parsing) > (_PARSED_AT_ONCE if filled <= len(table) else 0):
                parsing.popleft().result()
            if filled > len(table):
                table = _grown(table[:start], filled, lines.expected_bytes / max(size, 1))
            parsing.append(
                pool.submit(_parse, lines, layout, roles, style, rows, table[start:filled])
            )
            for cells, column in zip(text, roles.text, strict=True):
                cells += rows.text(column).to_pylist()
        for parsed in parsing:
            parsed.result()
    table = table[:filled]
    matrix = assemble(table, text, layout.columns, roles, format)
    if style.decimal == ",":
        matrix.remarks.append("Numbers have decimal commas.")
    if not extra or roles.samples_in_rows:
        return matrix
    names = unique_names([row[0] for row in extra])
    clinical = pd.DataFrame(extra, index=names).iloc[:, roles.numbers].T
    matrix.remarks.append(f"{len(names)} rows describe the samples: {', '.join(names[:5])}.")
    return replace(matrix, clinical=clinical)


def _grown(table: Floats, rows: int, expected: float) -> Floats:
    """With room for over `expected` times `rows`. Room that is never used costs nothing."""
    likely = min(int(rows * expected * _SPARE_ROOM), _MOST_GUESSED // table.shape[1])
    grown = np.empty((max(rows, likely, int(len(table) * _SPARE_ROOM)), table.shape[1]), np.float32)
    grown[: len(table)] = table
    return grown


def _require_header(lines: Lines, layout: Layout) -> None:
    corner, *names = layout.columns
    if names and all(looks_numeric(name) or is_gap(name) for name in names):
        are_names = all(map(str.isdecimal, names)) and len(set(names)) == len(names)
        if corner and not is_header_word(corner) and not (are_names and _is_series(names)):
            raise lines.error(
                f"the first row ({corner[:40]!r}, {names[0]!r}, ...) looks like values, not sample "
                "names. Add a header, or if this is one, call its first column `gene`. For "
                "per-sample count files, give their folder."
            )


def _is_series(names: list[str]) -> bool:
    numbers = list(map(int, names))
    return len(numbers) > 2 and numbers == list(range(numbers[0], numbers[0] + len(numbers)))


def _style(lines: Lines, layout: Layout, roles: Roles) -> NumberStyle:
    cells = [row[position] for row in layout.head for position in roles.numbers]
    if (style := number_style(cells, layout.separator)) is None:
        example = next(cell for cell in cells if "," in cell or "." in cell)
        raise InputError(
            f"{lines.label}: in numbers such as {example!r} the mark could stand for decimals or "
            "for thousands. Save the file with tabs, decimal points and no thousands marks."
        )
    return style


def _parse(
    lines: Lines, layout: Layout, roles: Roles, style: NumberStyle, rows: Rows, out: Floats
) -> None:
    out[:], faults = rows.numbers(roles.numbers, style)
    for row, place in faults[:1]:
        column = roles.numbers[place]
        cell, name = (rows.text(i)[row].as_py()[:40] for i in (column, roles.text[0]))
        raise lines.error(
            f"{cell!r} in column {layout.columns[column]!r} of row {name!r} is not a number. "
            "Correct it, or write NA.",
            rows.lines[row],
        )
