"""Columns found by name, however it is typed."""

import re
from collections.abc import Iterable
from functools import lru_cache

import pandas as pd

_PUNCTUATION = re.compile(r"[\W_]")


def key_of(name: object) -> str:
    """A name without its case and punctuation."""
    return _key_of(str(name))


@lru_cache(2**12)
def _key_of(name: str) -> str:
    return _PUNCTUATION.sub("", name.lower())


def find_column(table: pd.DataFrame, names: Iterable[str]) -> str | None:
    """The column called by the first of `names` that occurs, whatever its case and punctuation."""
    columns = {key_of(column): column for column in reversed(table.columns.tolist())}
    return next((columns[key] for key in map(key_of, names) if key in columns), None)
