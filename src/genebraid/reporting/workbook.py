"""One xlsx workbook, in which text stays text: SEPT2 is no date, and =A1 no formula."""

import io
import math
import re
from collections.abc import Iterator
from datetime import datetime
from html import escape
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import xlsxwriter
from xlsxwriter.utility import xl_col_to_name

from genebraid.io.table_text import rounded
from genebraid.plot.atlas import Atlas
from genebraid.reporting.markup import joined, lines, numbers, pieces, texts
from genebraid.reporting.tables import Tables, by_cohort
from genebraid.runtime.console import note
from genebraid.steps.result import Result

EXCEL_ROWS = 1_048_575
EXCEL_CHARACTERS = 32_767
# Excel reads _x0001_ as a control character, so text that looks like that is escaped too.
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9a-fA-F]{4}_)")


def sheets_of(result: Result, tables: Tables, atlas: Atlas | None) -> Tables:
    """The page's tables, with every gene and every sample's scores."""
    mevs = result.scores.mevs if result.scores else {}
    wanted = {
        "modules": None,  # only to come first
        "genes": atlas.genes.drop(columns=["x", "y", "radius"]) if atlas else None,
        **tables,
        "scores": by_cohort({cohort: table.reset_index() for cohort, table in mevs.items()}),
    }
    sheets = {name: table for name, table in wanted.items() if table is not None}
    for name, table in sheets.items():
        if "analysis" in table and (table["analysis"] == "").all():
            sheets[name] = table.drop(columns="analysis")
    for name in [name for name, table in sheets.items() if len(table) > EXCEL_ROWS]:
        note(f"The workbook leaves out {name}: Excel cannot hold {len(sheets.pop(name)):,} rows.")
    return sheets


def workbook(tables: Tables) -> bytes:
    """XlsxWriter makes it without rows, and these are put in. No temporary file is needed."""
    empty, filled = io.BytesIO(), io.BytesIO()
    with xlsxwriter.Workbook(empty, {"in_memory": True}) as book:
        # A fixed date, so that the same results give the same bytes.
        book.set_properties({"created": datetime(2000, 1, 1)})
        heading = book.add_format({"bold": True, "bottom": 1})
        # Excel reads a cell afresh when it is edited, unless its format is Text.
        text = book.add_format({"num_format": "@"})
        for name, table in tables.items():
            _head(book.add_worksheet(name), table, heading, text)
    sheets = {f"xl/worksheets/sheet{n}.xml": own for n, own in enumerate(tables.values(), 1)}
    with ZipFile(empty) as parts, ZipFile(filled, "w", ZIP_DEFLATED, compresslevel=5) as archive:
        for name in parts.namelist():
            with archive.open(name, "w") as part:
                xml = parts.read(name)
                part.writelines(
                    _filled(xml, sheets[name], text.xf_index) if name in sheets else [xml]
                )
    return filled.getvalue()


def _head(sheet: Any, table: pd.DataFrame, heading: Any, text: Any) -> None:
    for column, (name, values) in enumerate(table.items()):
        is_text = not pd.api.types.is_numeric_dtype(values)
        longest = max(map(len, map(str, values[:200].tolist())), default=0) if is_text else 0
        width = min(50, max(len(str(name)) + 3, longest + 1, 10))
        sheet.set_column(column, column, width, text if is_text else None)
        sheet.write_string(0, column, str(name), heading)
    sheet.freeze_panes(1, 1)
    sheet.autofilter(0, 0, len(table), table.shape[1] - 1)


def _filled(sheet: bytes, table: pd.DataFrame, text_style: int) -> Iterator[bytes]:
    start, end_of_rows, end = sheet.partition(b"</sheetData>")
    extent = f'<dimension ref="A1:{xl_col_to_name(table.shape[1] - 1)}{len(table) + 1}"/>'
    yield re.sub(rb"<dimension [^>]*>", extent.encode(), start)
    for positions, rows in pieces(rounded(table)):
        row = pc.add(positions, 2).cast(pa.string())
        cells = (
            joined(f'<c r="{xl_col_to_name(column)}', row, '"', _contents(values, text_style))
            for column, (_, values) in enumerate(rows.items())
        )
        yield lines('<row r="', row, '">', *cells, "</row>")
    yield end_of_rows + end


def _contents(values: pd.Series, text_style: int) -> pa.Array:
    """What follows each cell's address."""
    if values.dtype.kind in "fiu" and not np.isinf(values).any():
        return pc.binary_join_element_wise("><v>", numbers(values), "</v></c>", "")

    def content(value: object) -> str:
        if isinstance(value, bool):
            return f' t="b"><v>{value:d}</v></c>'
        if isinstance(value, int | float) and math.isfinite(value):
            return f"><v>{value}</v></c>"
        text = escape(str(value)[:EXCEL_CHARACTERS], quote=False)
        text = _UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
        space = ' xml:space="preserve"' * (text != text.strip())
        return text and f' s="{text_style}" t="inlineStr"><is><t{space}>{text}</t></is></c>'

    return texts(values, content)
