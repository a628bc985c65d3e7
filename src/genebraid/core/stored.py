"""How a step's result declares the files in which the result folder keeps it."""

from __future__ import annotations

from dataclasses import MISSING, dataclass, field, fields
from html import escape
from typing import TYPE_CHECKING, Any, dataclass_transform

if TYPE_CHECKING:
    import pandas as pd

PREVIEW_ROWS = 15
# A finding counts as significant below this.
FDR = 0.05

# What a method returns: the fields of its step's result, by name.
Fields = dict[str, Any]


def stored(
    file: str, *, optional: bool = False, rounded: bool = False, but: tuple[str, ...] = ()
) -> Any:
    """A DataFrame field kept in `file`, or a mapping of them where `file` holds ``{key}``.

    ``{part}`` stands for the part of a step that is run once per cohort. A named index is kept
    as the first column. Text columns use "" for a missing value. A large table that no
    step computes with is `rounded` in a result folder, `but` for the columns that are named.
    """
    about = {"file": file} | ({"rounded but": but} if rounded else {})
    if "{key}" in file:
        return field(default_factory=dict, metadata=about)
    return field(default=None if optional else MISSING, metadata=about)


def subfolder(name: str) -> Any:
    """A `Modules` field kept as a result folder of its own, which every command takes."""
    return field(metadata={"subfolder": name})


@dataclass_transform(frozen_default=True, eq_default=False, kw_only_default=True)
@dataclass(frozen=True, eq=False, repr=False)
class StepResult:
    """Labelled tables. Fields other than `stored` ones hold JSON values, kept in the manifest."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        dataclass(frozen=True, eq=False, repr=False, kw_only=True)(cls)

    def headline(self) -> str:
        """One line that says what was found; commands print it."""
        return type(self).__name__

    def preview(self) -> pd.DataFrame | None:
        """The table that a notebook shows."""
        tables = (getattr(self, name) for name in self.declared("file"))
        return next((table for table in tables if hasattr(table, "to_html")), None)

    @classmethod
    def declared(cls, what: str) -> dict[str, Any]:
        """The fields that have a "file" or a "subfolder", or are "rounded but", with its value."""
        return {f.name: f.metadata[what] for f in fields(cls) if what in f.metadata}

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.headline()} Fields: {self._field_names()}>"

    def _repr_html_(self) -> str:
        html = f"<p><b>{escape(self.headline())}</b></p>"
        if (table := self.preview()) is not None:
            html += table.head(PREVIEW_ROWS).to_html(
                index=table.index.name is not None, max_cols=12, float_format="{:.3g}".format
            )
            html += f"<p>{min(PREVIEW_ROWS, len(table))} of {len(table):,} rows.</p>"
        return f"{html}<p>Fields: {self._field_names()}</p>"

    def _field_names(self) -> str:
        return ", ".join(own.name for own in fields(self))
