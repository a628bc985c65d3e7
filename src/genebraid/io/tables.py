"""The one reader of tables."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from genebraid.core.arrays import Floats, Integers
from genebraid.core.errors import InputError
from genebraid.io.cells import MISSING, NumberStyle, is_gap, keys_of, looks_numeric, number_style
from genebraid.io.layout import Layout, split_rows, take_layout
from genebraid.io.r_objects import R_SUFFIXES, read_r_table
from genebraid.io.text import FilePath, Lines, existing_file, kind_of, open_lines
from genebraid.prepare.column_names import key_of

TableSource: TypeAlias = FilePath | pd.DataFrame
MAX_TABLE_BYTES = 4 * 10**9
_LONGEST_CODE = 3
PARQUET_SUFFIXES = (".parquet", ".pq")
_NEWLINE, _QUOTE, _ZERO = b'\n"0'
_SWAPPED_MARKS = bytes.maketrans(b",.", b".,")


def label_of(source: object) -> str:
    """What a message calls the source."""
    return "the table" if isinstance(source, pd.DataFrame) else str(source)


def read_table(
    source: TableSource, *, header: bool = True, columns: Iterable[str] | None = None
) -> pd.DataFrame:
    """Any small table, as stripped text cells: "" where empty, and "NA" still "NA".

    A DataFrame's index becomes the first column unless it only counts rows. Without `header` the
    columns are 0, 1, ... With `columns`, only those that `find_column` would find are kept.
    """
    wanted = None if columns is None else keys_of(*columns)
    if isinstance(source, pd.Series):
        source = source.to_frame()
    if not isinstance(source, pd.DataFrame):
        path = existing_file(source)
        if kind_of(path) in (*PARQUET_SUFFIXES, *R_SUFFIXES):
            source = read_r_table(path) if kind_of(path) in R_SUFFIXES else read_parquet(path)
    if isinstance(source, pd.DataFrame):
        frame = index_as_column(source)
        names = unique_names(list(map(str, frame.columns)))
        kept = _positions(names, wanted)
        table = pd.DataFrame({names[i]: as_text(frame.iloc[:, i]) for i in kept}, dtype=str)
    else:
        with open_lines(source, MAX_TABLE_BYTES) as lines:
            layout = take_layout(lines, header=header)
            names = unique_names(layout.columns)
            kept = _positions(names, wanted)
            blocks = [[rows.text(i) for i in kept] for rows in blocks_of_rows(lines, layout)]
        table = text_frame({names[i]: [own[n] for own in blocks] for n, i in enumerate(kept)})
    return table if header else table.set_axis(range(table.shape[1]), axis=1)


def text_frame(chunks: dict[str, list[pa.Array]]) -> pd.DataFrame:
    arrays = {name: pa.chunked_array(own, pa.string()) for name, own in chunks.items()}
    table: pd.DataFrame = pa.table(arrays).to_pandas(use_threads=False).astype(str)
    return table


def read_parquet(path: FilePath) -> pd.DataFrame:
    path = existing_file(path)
    try:
        return pd.read_parquet(path)
    except (pa.ArrowException, OSError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path}: cut off, or no Parquet file ({error}).") from error


def index_as_column(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with its index in front, unless that only numbers the rows."""
    if _index_only_counts(frame):
        return frame.reset_index(drop=True)
    names = [name or "" for name in frame.index.names]
    front = index_columns(frame).set_axis(names, axis=1)
    return pd.concat([front, frame.reset_index(drop=True)], axis=1)


def _index_only_counts(frame: pd.DataFrame) -> bool:
    """Unnamed whole numbers are Entrez or patient numbers only if no column can name the rows."""
    if frame.index.names != [None] or not pd.api.types.is_integer_dtype(frame.index):
        return False
    return frame.index.equals(pd.RangeIndex(len(frame))) or any(
        2 * column.astype(str).nunique() > len(frame)
        and not (pd.api.types.is_float_dtype(column) and (column % 1 > 0).any())
        for _, column in frame.items()
    )


def counts_rows(column: pd.Series) -> bool:
    """Whether the text cells are 0, 1, 2, ... or 1, 2, 3, ..."""
    return list(column) in (list(map(str, range(n, n + len(column)))) for n in (0, 1))


def index_columns(frame: pd.DataFrame) -> pd.DataFrame:
    index = frame.index
    return pd.DataFrame({level: index.get_level_values(level) for level in range(index.nlevels)})


def as_text(column: pd.Series | pd.Index) -> list[str]:
    """Cells as a file would hold them. Whole numbers lose the ".0" that a gap gives them."""
    return [
        "" if is_empty else _cell_text(cell)
        for cell, is_empty in zip(column.tolist(), np.asarray(column.isna()).tolist(), strict=True)
    ]


def _cell_text(cell: object) -> str:
    if isinstance(cell, str):
        return str.strip(cell)
    text = cell.decode(errors="backslashreplace") if isinstance(cell, bytes) else str(cell)
    return text.removesuffix(".0" if isinstance(cell, float) else "").strip()


def unique_names(names: list[str]) -> list[str]:
    """Repeats become ``name.1``, and a column without a name ``column3``."""
    seen: Counter[str] = Counter()
    unique = []
    for position, name in enumerate(names, start=1):
        name = " ".join(name.split()) or f"column{position}"
        unique.append(f"{name}.{seen[name]}" if seen[name] else name)
        seen[name] += 1
    return unique


def typed(column: pd.Series) -> pd.Series:
    """A text column with NaN for the spellings of missing, and as floats if all are numbers."""
    codes, distinct = pd.factorize(column, use_na_sentinel=False)
    cells = as_text(distinct)
    style = number_style(cells)
    numbers = list(takewhile(lambda x: x is not None, map(style.parse, cells))) if style else []
    gaps = [cell.lower() in MISSING for cell in cells]
    if len(numbers) == len(cells) and (all(gaps) or pd.notna(numbers).any()):
        return pd.Series(np.array(numbers, float)[codes], column.index, name=column.name)
    values = pd.Series(one_spelling(cells), dtype=str).mask(np.array(gaps, bool))
    return pd.Series(values.array.take(codes), column.index, name=column.name)


def as_numbers(column: pd.Series, label: str) -> pd.Series:
    """A column that must hold numbers, in any style, with NaN for its gaps."""
    if pd.api.types.is_float_dtype(column):
        return column
    if pd.api.types.is_float_dtype(values := typed(column)):
        return values
    cells = [cell for cell in as_text(values.drop_duplicates()) if not is_gap(cell)]
    if not cells:
        return pd.Series(np.nan, column.index)
    odd = min(cells, key=lambda cell: (looks_numeric(cell), cell.isdecimal()))
    raise InputError(
        f"{label}: the column {column.name!r} holds {odd[:40]!r}, which is no plain number. Use "
        "decimal points, no thousands marks, and NA for a gap."
    )


def one_spelling(cells: list[str]) -> list[str]:
    """Negative and negative are one level. Short codes, such as AA and Aa, keep their case."""
    spaced = [" ".join(cell.split()) for cell in cells]
    keys = [cell.casefold() if len(cell) > _LONGEST_CODE else cell for cell in spaced]
    chosen = dict(sorted(zip(keys, spaced, strict=True)))
    return [chosen[key] for key in keys]


def _positions(names: list[str], wanted: frozenset[str] | None) -> list[int]:
    return [i for i, name in enumerate(names) if wanted is None or key_of(name) in wanted]


@dataclass(frozen=True)
class Rows:
    """Cells within `data`: ``spans[row, column]`` is one's start and end, `lines` a row's line."""

    data: bytes
    spans: Integers
    lines: Sequence[int]

    def text(self, column: int) -> pa.Array:
        return _cells(self.data, self.spans[:, column])

    def numbers(self, columns: list[int], style: NumberStyle) -> tuple[Floats, Integers]:
        """The values, and the row and the place in `columns` of each cell that is no number."""
        spans = self.spans.take(columns, axis=1).reshape(-1, 2)
        data = self.data.translate(_SWAPPED_MARKS) if style.decimal == "," else self.data
        is_plain = np.frombuffer(data, np.uint8).take(spans[:, 1] - 1) - _ZERO < 10
        try:
            valid = np.packbits(is_plain.astype("<u2").view(np.uint8), bitorder="little")
            parsed = _with_gaps(data, spans, pa.py_buffer(valid)).cast(pa.float64())
            values = np.frombuffer(parsed.buffers()[1], float, len(parsed))[::2]
        except pa.ArrowInvalid:
            values, is_plain = np.zeros(len(spans)), np.zeros_like(is_plain)
        # The others, mostly gaps, are read once for each spelling.
        others = np.flatnonzero(~is_plain)
        spelled = _cells(self.data, spans[others]).dictionary_encode()
        meanings = [style.parse(cell) for cell in spelled.dictionary.to_pylist()]
        codes = spelled.indices.to_numpy()
        with np.errstate(over="ignore"):
            numbers = values.astype(np.float32)
            numbers[others] = np.array(meanings, float)[codes]
        faults = others[np.array([meaning is None for meaning in meanings], bool)[codes]]
        return numbers.reshape(-1, len(columns)), np.column_stack(divmod(faults, len(columns)))


def spans_up_to(ends: Integers) -> Integers:
    """The start and end of each cell, from the places of the separators that end them."""
    spans = np.empty((len(ends), 2), np.int32)
    spans[0, 0], spans[:, 1] = 0, ends
    np.add(ends[:-1], 1, out=spans[1:, 0], casting="unsafe")
    return spans


def _with_gaps(data: bytes, spans: Integers, valid: pa.Buffer | None = None) -> pa.Array:
    """Each cell, then the bytes up to the next: Arrow reads them in place, however wide a row."""
    offsets = pa.py_buffer(np.ascontiguousarray(spans, np.int32) if spans.size else bytes(4))
    length = max(spans.size - 1, 0)
    return pa.Array.from_buffers(pa.string(), length, [valid, offsets, pa.py_buffer(data)])


def _cells(data: bytes, spans: Integers) -> pa.Array:
    return pc.utf8_trim_whitespace(_with_gaps(data, spans).take(np.arange(0, spans.size, 2)))


def blocks_of_rows(lines: Lines, layout: Layout, end: str = "") -> Iterator[Rows]:
    """The rows of data, up to a line that starts with `end` if one is named."""
    while block := lines.next_block():
        stop = (b"\n" + block).find(b"\n" + end.encode()) if end else -1
        if block := block[:stop] if stop >= 0 else block:
            yield _plain_rows(block, lines, layout) or _odd_rows(block, lines, layout)
        if stop >= 0:
            return
    if end:
        raise lines.error(f"the file is cut off before {end}. Download it again.")


def _plain_rows(block: bytes, lines: Lines, layout: Layout) -> Rows | None:
    """None unless each line is one whole row of data, with quotation marks only around cells."""
    if b"\r" in block and b"\r" in (block := block.replace(b"\r\n", b"\n")):
        return None
    text, width = np.frombuffer(block, np.uint8), len(layout.columns)
    is_newline = text == _NEWLINE
    ends = np.flatnonzero((text == ord(layout.separator)) | is_newline)
    quotes = np.flatnonzero(text == _QUOTE) if b'"' in block else ends[:0]
    if not np.array_equal(ends.searchsorted(quotes[::2]), ends.searchsorted(quotes[1::2])):
        ends = ends[quotes.searchsorted(ends) % 2 == 0]
    count = int(np.count_nonzero(is_newline))
    if len(quotes) % 2 or len(ends) % count or len(ends) < count * width:
        return None
    spans = spans_up_to(ends)
    quoted, inside = ends.searchsorted(quotes[::2]), quotes.reshape(-1, 2) + np.array([1, 0])
    if (spans[quoted] + [1, -1] != inside).any():
        return None
    if layout.separator == " " and (spans[:, 0] == ends).any():
        return None
    spans[quoted] = inside
    table = spans.reshape(count, -1, 2)
    if (text[ends.reshape(count, -1)[:, -1]] != _NEWLINE).any() or np.diff(table[:, width:]).any():
        return None
    rows = Rows(block, table, range(lines.number + 1, lines.number + count + 1))
    first = rows.text(0)
    may_be_no_data = pc.or_(
        pc.starts_with(first, "#"), pc.is_in(first, pa.array(["", layout.columns[0]]))
    )
    for row in np.flatnonzero(may_be_no_data):
        if layout.is_no_data(_cells(block, table[row]).to_pylist()):
            return None
    lines.number += count
    return rows


def _odd_rows(block: bytes, lines: Lines, layout: Layout) -> Rows:
    """Row by row, so that a fault is explained. A quoted cell may run on beyond the block."""
    lines.put_back(block)
    cells, numbers, last = [], [], lines.number + block.count(b"\n")
    start = lines.number + 1
    for row in split_rows(lines, layout.separator):
        if lines.number > start and _swallows_a_row(row, layout):
            raise lines.error("a quotation mark is not closed. Close or remove it.", start)
        if (fitted := layout.fit(row, lines)) is not None:
            cells += fitted
            numbers.append(start)
        if (start := lines.number + 1) > last:
            break
    encoded = [cell.encode() + b"\n" for cell in cells]
    edges = np.cumsum([0, *map(len, encoded)])
    spans = np.column_stack([edges[:-1], edges[1:] - 1]).reshape(-1, len(layout.columns), 2)
    return Rows(b"".join(encoded), spans, numbers)


def _swallows_a_row(row: list[str], layout: Layout) -> bool:
    later_lines = (line for cell in row for line in cell.split("\n")[1:])
    return any(line.count(layout.separator) >= len(layout.columns) - 1 for line in later_lines)
