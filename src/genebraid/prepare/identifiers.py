"""From the names in a file to current gene symbols."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from genebraid.core.arrays import Flags
from genebraid.core.errors import examples
from genebraid.prepare.mitochondrial import mitochondrial_symbols

_VERSIONED = re.compile(r"(ENS[A-Z]*\d{6,})(?:\.\d+)?(?:_\d+)?(?:_PAR_Y)?")
_AS_FLOAT = re.compile(r"([1-9]\d*)\.0")
_GENE_ID = re.compile(r"[1-9]\d*|ENS[A-Z]*G\d+")
_SUMMARY = re.compile(
    r"__.+|N_(unmapped|multimapping|noFeature|ambiguous)|no_feature|ambiguous|too_low_aQual"
    r"|not_aligned|alignment_not_unique|(grand |column )?(totals?|sum):?|eweight"
    r"|(mean|average|median|total[ _.](counts|reads)|lib(rary)?[ _.]size):?",
    re.I,
)
_CONTROL = re.compile(r"AFFX-.+|--control|(POS|NEG)_[A-H]\(.+\)", re.I)
# "NA" and "NAN" are not here: they are genes.
_NO_NAME = frozenset({"", "?", "-", "--", "---", ".", "n/a", "null", "<na>"})
# Genes that lie inside another, and so share its probes.
_PASSENGER = re.compile(r"(LOC|MIR|SNOR[AD])\d.*", re.I)
_PLAIN_LOOKING = frozenset({"na", "nan", "null", "total", "totals", "sum", "ambiguous", "eweight"})
_PLAIN_LOOKING |= {"mean", "average", "median"}
# What annotation tables write for a row without a gene.
_PLACEHOLDERS = frozenset(
    {"0", "0.0", "-1", "none", "unknown", "unassigned", "unmapped", "empty", "blank"}
)
_SHARE_OF_A_PLACEHOLDER, _FEWEST_PLACEHOLDERS = 0.05, 50
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_LOCAL_MONTHS = {"mrz": "mar", "mär": "mar", "okt": "oct", "dez": "dec", "sept": "sep"}
_MONTH = "|".join([*_LOCAL_MONTHS, *_MONTHS])
_DAY_FIRST = re.compile(rf"(\d\d?)[-./ ] ?({_MONTH})(?:[-./ ]\d{{2,4}})?", re.I)
_MONTH_FIRST = re.compile(rf"({_MONTH})[- ](\d\d?)", re.I)
_ISO = re.compile(r"(\d{4})-(\d\d)-(\d\d)(?:[ T]00:00:00)?")
_NUMERIC = re.compile(r"(\d\d?)[/.](\d\d?)[/.](?:\d\d|\d{4})")


@dataclass(frozen=True)
class Identifiers:
    """Current symbols, and the Entrez or Ensembl identifiers and old names of exactly one."""

    current: frozenset[str] = frozenset()
    by_id: Mapping[str, str] = field(default_factory=dict)
    by_alias: Mapping[str, str] = field(default_factory=dict)

    def symbols(self, names: pd.Index) -> pd.Index:
        """The current symbol of each name. One that cannot be resolved stays as it is."""
        written = [str(name) for name in names.tolist()]
        genes = name_genes(written, written, [], self, keep_apart=False).genes
        return pd.Index(
            [gene or name for gene, name in zip(genes, written, strict=True)], dtype=str
        )

    def updated(self, symbol: str) -> str:
        if symbol in self.current:
            return symbol
        return self.by_alias.get(symbol) or self._by_capitals.get(symbol, symbol)

    @cached_property
    def _by_capitals(self) -> dict[str, str]:
        """Some pipelines write C1ORF43 for C1orf43."""
        return {
            name.upper(): name
            for name in sorted(self.current)
            if name[0].isupper() and name[1:2].isdigit()
        }


@dataclass(frozen=True)
class GeneNames:
    """A gene for each row, or "" with the row's name and reason in `dropped`."""

    genes: list[str]
    dropped: list[tuple[str, str]]
    history: list[str]
    from_array: bool = False


def is_summary_row(name: str) -> bool:
    return _SUMMARY.fullmatch(name) is not None


def without_version(name: str) -> str:
    """ENSG00000182378 for ENSG00000182378.14_PAR_Y, and 7157 for pandas' 7157.0."""
    found = _VERSIONED.fullmatch(name) or _AS_FLOAT.fullmatch(name)
    return found[1] if found else name


def name_genes(
    rows: list[str],
    symbols: list[str],
    ids: Sequence[list[str]],
    identifiers: Identifiers,
    *,
    keep_apart: bool = True,
) -> GeneNames:
    """Name `rows` by their identifiers where the table knows them, else by their `symbols`.

    With `keep_apart`, an old name stays as it is if its gene also occurs under the current one.
    """
    genes, dropped, gaps = list(symbols), [], _placeholders(rows, symbols)
    if identifiers.current:
        unclear = list(range(len(rows)))
    else:
        is_plain = _are_plain(symbols, gaps)
        unclear = np.flatnonzero(
            ~(is_plain if rows is symbols else is_plain & _are_plain(rows))
        ).tolist()
    dates = _repair_dates([symbols[place] for place in unclear], symbols)
    changes: dict[str, list[str]] = defaultdict(list)
    for place in unclear:
        row, symbol = rows[place], "" if symbols[place] in gaps else symbols[place]
        gene, how = _resolve(row, symbol, [column[place] for column in ids], dates, identifiers)
        genes[place] = gene
        if not gene:
            dropped.append((symbol if symbol in dates else row, how))
        elif how:
            changes[how].append(f"{symbol or row} to {gene}")
    if identifiers.current:
        taken = set(genes) if keep_apart else set()
        updates = {
            g: new for g in set(genes) if (new := identifiers.updated(g)) != g and new not in taken
        }
        genes = [updates.get(gene, gene) for gene in genes]
        changes["Updated {} old symbols"] = [f"{old} to {new}" for old, new in updates.items()]
    if spellings := mitochondrial_symbols(genes):
        genes = [spellings.get(gene, gene) for gene in genes]
        changes["Gave {} mitochondrial genes their approved symbols"] = [
            f"{old} to {new}" for old, new in spellings.items()
        ]
    history = [
        f"{how.format(f'{len(names):,}')} ({examples(names)})."
        for how, names in sorted(changes.items())
        if names
    ]
    return GeneNames(genes, dropped, history)


def _placeholders(rows: list[str], symbols: list[str]) -> set[str]:
    """Words for no gene, and any name that far more rows have than one gene's probes could be."""
    counts = Counter(symbols)
    many = max(_FEWEST_PLACEHOLDERS, _SHARE_OF_A_PLACEHOLDER * len(symbols))
    found = {
        name
        for name, n in counts.most_common(3)
        if n >= many and len(counts) >= _FEWEST_PLACEHOLDERS
    }
    for name in counts.keys() & _spellings({*_PLACEHOLDERS, "na", "nan"}):
        # One row called NA is the gene, and a first column may count from 0.
        if counts[name] > 1 or (name.lower() in _PLACEHOLDERS and rows != symbols):
            found.add(name)
    return found


def _spellings(words: set[str]) -> set[str]:
    return {case(word) for word in words for case in (str.lower, str.upper, str.title)} | {"NaN"}


def _are_plain(names: list[str], gaps: Collection[str] = ()) -> Flags:
    """Most names need nothing, and this is a quick way to see it."""
    text = pa.array(names, pa.string())
    is_word = pc.and_(pc.utf8_is_alnum(text), pc.utf8_is_alpha(pc.utf8_slice_codeunits(text, 0, 1)))
    is_special = pc.or_(
        pc.is_in(pc.utf8_lower(text), pa.array(_PLAIN_LOOKING)),
        pc.is_in(text, pa.array(gaps, pa.string())),
    )
    return np.asarray(pc.and_not(is_word, is_special))


def _resolve(
    row: str,
    symbol: str,
    ids: list[str],
    dates: Mapping[str, tuple[str, ...]],
    identifiers: Identifiers,
) -> tuple[str, str]:
    """The gene and what was done to find it, or "" and why there is none."""
    if is_summary_row(row) or (row.startswith("#") and row == symbol):
        return "", "a summary or comment, not a gene"
    if _CONTROL.fullmatch(row) or _CONTROL.fullmatch(symbol):
        return "", "a control probe"
    named, own_ids = _take_apart(symbol)
    own_ids += filter(_GENE_ID.fullmatch, map(without_version, ids))
    if known := next(filter(None, map(identifiers.by_id.get, own_ids)), None):
        return known, "" if named == [known] else "Named {} rows by their identifiers"
    if symbol in dates:
        if len(dates[symbol]) == 1:
            return dates[symbol][0], "Repaired {} symbols that had become dates"
        return "", f"a date that could be {' or '.join(dates[symbol])}; correct it in the file"
    if len(named) > 1:
        named = _host_genes(named)
        return (named[0], "") if len(named) == 1 else ("", "shared by several genes")
    return next(iter(named or own_ids), ""), "" if named or own_ids else "no gene is named"


def _take_apart(cell: str) -> tuple[list[str], list[str]]:
    """The symbols and the identifiers in ``A /// B``, ``TP53|7157`` or ``TP53 (7157)``."""
    if entrez := re.fullmatch(r"(\S+) \((\d+)\)", cell):
        return [entrez[1]], [entrez[2]]
    parts = [without_version(part.strip()) for part in re.split(r"///|\|", cell)]
    parts = [p for p in dict.fromkeys(parts) if p.lower() not in _NO_NAME and p[0] != "#"]
    ids = [part for part in parts if _GENE_ID.fullmatch(part)]
    named = [part for part in parts if part not in ids]
    return (named or ids, []) if "///" in cell and len(parts) > 1 else (named, ids)


def _host_genes(names: list[str]) -> list[str]:
    """Without nested genes, and read-through transcripts such as NME1-NME2."""
    return [
        name
        for name in names
        if not _PASSENGER.fullmatch(name)
        and not ("-" in name and set(name.split("-")) & set(names))
    ]


def _repair_dates(suspects: Sequence[str], names: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """The symbols, in the case of `names`, that a spreadsheet could have made into each date."""
    iso = [date for name in suspects if (date := _ISO.fullmatch(name))]
    # Some locales read SEPT2 as September 2002. Then every date is the first of a month.
    by_year = len({date[1] for date in iso}) > 1 and all(date[3] == "01" for date in iso)
    dates = {name: readings for name in suspects if (readings := _readings(name, by_year))}
    if not dates:
        return {}
    is_title_case = 2 * sum(name[1:].islower() for name in names) > len(names)
    case = str.capitalize if is_title_case else str.upper
    return {
        name: tuple(sorted({case(symbol) for date in readings for symbol in _symbols(*date)}))
        for name, readings in dates.items()
    }


def _readings(name: str, by_year: bool) -> list[tuple[str, int]]:
    if date := _DAY_FIRST.fullmatch(name):
        return [(_LOCAL_MONTHS.get(date[2].lower(), date[2].lower()), int(date[1]))]
    if date := _MONTH_FIRST.fullmatch(name):
        return [(_LOCAL_MONTHS.get(date[1].lower(), date[1].lower()), int(date[2]))]
    if date := _ISO.fullmatch(name):
        pairs = [(int(date[2]), int(date[1]) % 100 if by_year else int(date[3]))]
    elif date := _NUMERIC.fullmatch(name):
        pairs = [(int(date[1]), int(date[2])), (int(date[2]), int(date[1]))]
    else:
        return []
    readings = [(_MONTHS[month - 1], day) for month, day in pairs if 1 <= month <= 12]
    return [reading for reading in readings if reading[0] in ("mar", "sep", "dec")] or readings


def _symbols(month: str, number: int) -> list[str]:
    if month == "mar":
        return [f"MARCH{number}", f"MARC{number}"] if number <= 2 else [f"MARCH{number}"]
    return [f"SEPT{number}" if month == "sep" and number < 15 else f"{month}{number}"]
