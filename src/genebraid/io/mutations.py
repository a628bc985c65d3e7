"""Somatic mutations, from a MAF (GDC, cBioPortal, MC3) or a table of 0 and 1."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from genebraid.core.arrays import Flags
from genebraid.core.errors import InputError, NothingToDoError, examples
from genebraid.io.gdc_tables import is_sample_sheet, tumours_of_files
from genebraid.io.soft import is_geo_file
from genebraid.io.spreadsheet import SPREADSHEET_SUFFIXES
from genebraid.io.tables import (
    Rows,
    TableSource,
    label_of,
    read_table,
    spans_up_to,
    text_frame,
    typed,
)
from genebraid.io.text import existing_file, is_path, kind_of, open_text
from genebraid.prepare.column_names import find_column, key_of
from genebraid.prepare.samples import match_samples, sample_type
from genebraid.runtime.console import note
from genebraid.runtime.remembered import remembered, state_of

_COLUMNS = {
    "gene": ["Hugo_Symbol", "gene symbol", "symbol", "gene"],
    "sample": ["Tumor_Sample_Barcode", "sample id", "sample", "patient id", "patient"],
    "effect": ["Variant_Classification", "mutation type", "effect", "consequence"],
    "origin": ["Mutation_Status"],
    "filter": ["FILTER", "filters"],
    "build": ["NCBI_Build"],
    "position": ["Start_Position", "start pos", "start", "position"],
    "change": ["HGVSp_Short", "protein change", "amino acid change"],
}
# MAF classes and Sequence Ontology terms, in lower case and without punctuation.
_NON_SILENT = (
    "missense|nonsense|nonstop|frameshift|inframe|splicesite|splice$|spliceacceptor|splicedonor$|"
    "splicedonorvariant|translationstart|startcodon|stopcodon|denovostart|stopgain|stoploss|"
    "stoplost|startlos|nonsynonymous|proteinaltering|truncating|indel"
)
_SILENT = (
    "silent|synonymous|utr|flank|intron|igr|intergenic|rna|splice|noncoding|upstream|downstream|"
    "retained|targetedregion|fusion"
)
_NOT_SOMATIC = ["germline", "loh", "wildtype"]
# MC3 marks whole samples as amplified, with calls that are sound; or as unfit, so not profiled.
_PASSED = frozenset(["pass", "passed", "keep", "ok", "", "na", "wga", "nativewgamix"])
_UNFIT_SAMPLE = frozenset(["nonpreferredpair", "contest", "badseq"])
_MAF_FILE = re.compile(r"[^.].*\.maf(?:\.\w+)?", re.IGNORECASE)
_SHEET = "gdc_sample_sheet"
_MOST_UNCLASSIFIED = 0.05
_HEADER_WITHIN_LINES = 200
_CHARACTERS_AT_ONCE = 2**21
# No gene has this many mutations in one tumour; a table of read counts has larger numbers.
_MOST_IN_A_GENE = 1000
_SEQUENCED = "#sequenced_samples:"
_WORDS = dict.fromkeys(["true", "yes", "mut", "mutant", "mutated"], "1") | dict.fromkeys(
    ["false", "no", "wt", "wildtype", "wild type", "wild-type"], "0"
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MutationCalls:
    """Non-silent somatic variants.

    Attributes
    ----------
    variants
        `sample`, `gene`, and as the file spells them, or "": `build`, `position` in the genome,
        and `change` in the protein.
    profiled
        The samples that were sequenced. Any other is unknown, not wild type.
    unknown
        `sample` and `gene` of each pair without a call, though the sample was profiled.
    """

    variants: pd.DataFrame
    profiled: pd.Index
    unknown: pd.DataFrame

    def in_gene(self, gene: str) -> pd.DataFrame:
        """The gene's variants, with `position` and the first changed `residue` as numbers."""
        own = self.variants[self.variants["gene"] == gene]
        text = own["position"]
        digits = text.str.replace(r"\D(?=\d{3})", "", regex=True)  # as in 8,111,433
        digits = digits.mask(text.str.contains("e", case=False), text)  # but not in 8.111433E+06
        return own.assign(
            position=pd.to_numeric(digits, errors="coerce"),
            residue=own["change"].str.extract(r"^(?:\S*p\.)?[A-Za-z*-]*(\d+)")[0].astype(float),
        )


def maf_files(sources: Iterable[TableSource]) -> list[TableSource]:
    """For a folder, the MAFs in it at any depth, and a GDC sample sheet in or beside it."""
    files: list[TableSource] = []
    for source in sources:
        if not (is_path(source) and Path(source).is_dir()):
            files.append(source)
        elif found := [p for p in Path(source).rglob("*") if _MAF_FILE.fullmatch(p.name)]:
            files += sorted(filter(Path.is_file, found))
            homes = (Path(source), Path(source).resolve().parent)
            files += sorted(sheet for home in homes for sheet in home.glob(f"{_SHEET}*.tsv"))
        else:
            raise InputError(f"{source}: this folder holds no file named *.maf or *.maf.gz.")
    return files


def read_mutations(
    sources: Sequence[TableSource], samples: pd.Index, tables: Sequence[TableSource] = ()
) -> MutationCalls:
    """The calls of all `sources`.

    `samples`, the cohort's, tell which way round a 0/1 table is. A GDC sample sheet among them
    or among `tables` tells whose each file is.
    """
    sheets = [own for own in sources if Path(label_of(own)).name.startswith(_SHEET)]
    files = [own for own in sources if not Path(label_of(own)).name.startswith(_SHEET)]
    owners = _owners([*sheets, *tables]) if len(sources) > 1 else {}
    parts, sequenced, empty = [], [], []
    for source in files:
        label = label_of(source)
        rows, listed = _read_once(source)
        if rows is None:
            if len(files) == 1:
                return _from_matrix(read_table(source), samples, label)
            raise InputError(
                f"{label}: this is no MAF, and only MAF files can be combined. Give one 0/1 table."
            )
        owner = owners.get(Path(label).name.removesuffix(".gz"))
        if rows.empty and not listed:
            empty.append(owner or re.sub(r"(?i)\.maf(\.\w+)?$", "", Path(label).name))
        elif owner and sample_type(owner) is None:  # its own name for the tumour is an aliquot's
            rows = rows.assign(sample=owner)
        parts.append(rows)
        sequenced += listed
    label = label_of(files[0]) if len(files) == 1 else f"{len(files):,} MAFs"
    if not any(map(len, parts)):
        raise InputError(f"{label}: it has a header, and no variants.")
    sequenced += _sequenced_without_calls(empty, samples, set(owners.values()), label)

    def combine() -> MutationCalls:
        return _from_maf(pd.concat(parts, ignore_index=True), sequenced, label)

    if len(paths := [Path(own) for own in files if is_path(own)]) < len(files):
        return combine()
    key = "calls", label, *map(state_of, paths), *sequenced, *owners.items()
    return remembered(key, combine)


def _owners(tables: Sequence[TableSource]) -> dict[str, str]:
    owners: dict[str, str] = {}
    for source in tables:
        if not (is_path(source) and is_geo_file(source)):
            table = read_table(source)
            owners |= tumours_of_files(table) if is_sample_sheet(table) else {}
    return owners


def _sequenced_without_calls(
    names: list[str], samples: pd.Index, listed: set[str], label: str
) -> list[str]:
    """A MAF without calls names no sample inside, so the sample sheet or its own name must."""
    if not names:
        return []
    stems = {name: name.split(".")[0] for name in names}
    known = listed | set(match_samples(samples, pd.Index(sorted({*stems, *stems.values()}))))
    if unknown := [name for name, stem in stems.items() if not {name, stem} & known]:
        note(
            f"{label}: no calls and no known sample in {examples(unknown)}. To count such a sample "
            "as wild type, name its file after it, or give the GDC's sample sheet with --samples."
        )
    return sorted(known & {*stems, *stems.values()})


def _maf_rows(table: pd.DataFrame, label: str) -> pd.DataFrame | None:
    """The columns of `_COLUMNS`, or None if this is no MAF."""
    columns = {role: find_column(table, names) for role, names in _COLUMNS.items()}
    if columns["gene"] is None or columns["sample"] is None:
        return None
    blank = table[columns["gene"]].str.slice(0, 0)
    rows = pd.DataFrame({role: table[name] if name else blank for role, name in columns.items()})
    if len(nameless := rows[(rows["sample"] == "") & (rows["gene"] != "")]):
        raise InputError(
            f"{label}: a variant in {nameless['gene'].iloc[-1]} names no sample. If the file is "
            "cut off, download it again; else fill in or remove such rows."
        )
    if columns["effect"] is None:
        raise InputError(
            f"{label}: there is no Variant_Classification column, so silent variants cannot be "
            "told from the rest. Add it, or give a table of 0 and 1 with genes and samples as "
            "its rows and columns."
        )
    return rows if (is_named := rows["sample"] != "").all() else rows[is_named]


def _read_once(source: TableSource) -> tuple[pd.DataFrame | None, list[str]]:
    """The `_maf_rows`, and the samples listed as sequenced. A study asks for each cohort."""

    def read() -> tuple[pd.DataFrame | None, list[str]]:
        table, sequenced = _read_maf_columns(source) or (read_table(source), [])
        return _maf_rows(table, label_of(source)), sequenced

    if not is_path(source):
        return read()
    return remembered(("maf", state_of(existing_file(source))), read)


def _read_maf_columns(source: TableSource) -> tuple[pd.DataFrame, list[str]] | None:
    """Only the needed columns of a standard MAF, which can have 140, and millions of rows.

    With them come the samples that cBioPortal lists as sequenced. None for any other table.
    """
    if not is_path(source) or kind_of(source) in SPREADSHEET_SUFFIXES:
        return None
    sequenced: list[str] = []
    with open_text(source) as file:
        lines = enumerate(file, start=1)
        for _, header in islice(lines, _HEADER_WITHIN_LINES):
            if header.startswith(_SEQUENCED):
                sequenced += header.removeprefix(_SEQUENCED).split()
            names = header.rstrip("\n").split("\t")
            if {"Hugo_Symbol", "Tumor_Sample_Barcode"} <= set(names):
                break
        else:
            return None
        number, text = next(((n, row) for n, row in lines if _is_call(row, header)), (0, ""))
        if not text:
            return pd.DataFrame(columns=names, dtype=str), sequenced
        if text.count("\t") + 1 != len(names):
            return read_table(source), sequenced  # which knows R's row names and trailing tabs
        empty = pd.DataFrame(columns=names)
        found = filter(None, (find_column(empty, usual) for usual in _COLUMNS.values()))
        columns: dict[str, list[pa.Array]] = {name: [] for name in found}
        while text := text + file.read(_CHARACTERS_AT_ONCE) + file.readline():
            rows, number = _calls_in(text.removesuffix("\n") + "\n", number, header, source)
            for name, cells in columns.items():
                cells.append(pc.ascii_trim(rows.text(names.index(name)), ' "'))
            text = ""
    return text_frame(columns), sequenced


def _is_call(line: str, header: str) -> bool:
    """Files that were joined end to end repeat their header and comments."""
    return not line.startswith("#") and line.strip() not in ("", header.strip())


def _calls_in(text: str, number: int, header: str, path: object) -> tuple[Rows, int]:
    """The rows of `text`, which starts at line `number`; and the number of the next line.

    A MAF has no quoting, so a row of another width has its cells under the wrong names.
    """
    data, width = text.encode(), header.count("\t") + 1
    codes = np.frombuffer(data, np.uint8)
    spans = spans_up_to(np.flatnonzero((codes == ord("\t")) | (codes == ord("\n"))))
    last = np.flatnonzero(codes[spans[:, 1]] == ord("\n"))
    widths = np.diff(last, prepend=-1)
    starts, ends = spans[last - widths + 1, 0], spans[last, 1]
    is_odd = (widths != width) | (codes[starts] == ord("#"))
    is_odd[ends.searchsorted([found.start() for found in re.finditer(b"Hugo_Symbol", data)])] = True
    for row in np.flatnonzero(is_odd):
        if not _is_call(line := data[starts[row] : ends[row]].decode(), header):
            continue
        if "Hugo_Symbol" in line:
            raise InputError(
                f"{path}, line {number + row}: a second header, with other columns. Do not join "
                "such files: give each with its own --maf."
            )
        raise InputError(
            f"{path}, line {number + row}: the row has {widths[row]} fields, and the header has "
            f"{width}. If the file is cut off, download it again; else correct the row."
        )
    table = spans.compress(np.repeat(~is_odd, widths), axis=0).reshape(-1, width, 2)
    return Rows(data, table, ()), number + len(last)


def _from_maf(rows: pd.DataFrame, sequenced: list[str], label: str) -> MutationCalls:
    places, texts = rows["filter"].factorize()
    flags = [set(map(key_of, re.split("[;,|]", text))) for text in texts]
    passed = np.array([own <= _PASSED for own in flags])[places]
    unfit = np.array([bool(own & _UNFIT_SAMPLE) for own in flags])[places]
    if not passed.any():
        raise InputError(
            f"{label}: no call has passed its FILTER, which holds {examples(texts)}. Write PASS "
            "for those that did, or remove the column."
        )
    profiled = pd.Index(sorted({*rows["sample"][~unfit].unique().tolist(), *sequenced}))
    if not passed.all():
        failed, rows = rows["filter"][~passed], rows[passed]
        note(f"{label}: left out {len(failed):,} calls that failed FILTER ({examples(failed)}).")
    somatic = ~rows["origin"].str.lower().isin(_NOT_SOMATIC)
    if not somatic.all():
        note(f"{label}: left out {(~somatic).sum():,} germline, LOH or wild-type calls.")
    named = ~rows["gene"].str.lower().isin(["", ".", "na", "unknown"])
    if (rows["gene"] == "").all():
        raise InputError(f"{label}: no variant names its gene. Fill in the column Hugo_Symbol.")
    non_silent = _is_non_silent(rows["effect"], label)
    kept = rows.drop(columns="filter")[somatic & named & non_silent].drop_duplicates()
    variants = kept[["sample", "gene", "build", "position", "change"]]
    return MutationCalls(
        variants=variants,
        profiled=profiled,
        unknown=variants.iloc[:0][["sample", "gene"]],
    )


def _is_non_silent(effects: pd.Series, label: str) -> Flags:
    places, classes = effects.factorize()
    terms = [re.sub(r"[\W_]", "", effect.lower()) for effect in classes]
    non_silent, silent = (
        np.array([re.search(pattern, term) is not None for term in terms])[places]
        for pattern in (_NON_SILENT, _SILENT)
    )
    if len(strange := effects[~(non_silent | silent)]):
        problem = (
            f"{label}: {len(strange):,} of {len(effects):,} variants are of no known class, such "
            f"as {strange.mode()[0]!r}."
        )
        if len(strange) > _MOST_UNCLASSIFIED * len(effects):
            raise InputError(f"{problem} Use MAF classes, such as Missense_Mutation and Silent.")
        note(f"{problem} They count as silent.")
    return np.asarray(non_silent)


def _from_matrix(table: pd.DataFrame, samples: pd.Index, label: str) -> MutationCalls:
    cells = table.set_index(table.columns[0])
    cells = cells.drop(columns=find_column(cells, ["Entrez_Gene_Id"]) or [])
    in_rows, in_columns = (
        len(match_samples(samples, pd.Index(axis.unique()))) for axis in cells.axes
    )
    if not in_rows and not in_columns:
        raise NothingToDoError(
            f"{label}: this is no MAF, which has the columns Hugo_Symbol and Tumor_Sample_Barcode, "
            f"and neither its header nor its first column names samples such as {samples[0]}."
        )
    cells = cells.T if in_columns > in_rows else cells
    for names in cells.axes:
        if names.has_duplicates:
            raise InputError(f"{label}: {names[names.duplicated()][0]!r} occurs twice. Keep one.")
    codes, spellings = pd.factorize(cells.to_numpy().ravel())
    words = typed(pd.Series(spellings, dtype=str).str.lower().replace(_WORDS))
    numbers = pd.to_numeric(words, errors="coerce")
    wrong = (words.notna() & ~(numbers.between(0, _MOST_IN_A_GENE) & (numbers % 1 == 0))).to_numpy()
    if wrong.any():
        row, column = divmod(int(wrong[codes].argmax()), cells.shape[1])
        raise InputError(
            f"{label}: {cells.columns[column]} in {cells.index[row]} is {cells.iat[row, column]!r}."
            " Use 1 for mutated, 0 for wild type and NA for unknown."
        )
    values = numbers.to_numpy(float)[codes].reshape(cells.shape)

    def pairs(chosen: Flags) -> pd.DataFrame:
        rows, columns = np.nonzero(chosen)
        return pd.DataFrame({"sample": cells.index[rows], "gene": cells.columns[columns]})

    profiled = ~np.isnan(values).all(axis=1)
    return MutationCalls(
        variants=pairs(values > 0).assign(build="", position="", change=""),
        profiled=cells.index[profiled].sort_values(),
        unknown=pairs(np.isnan(values) & profiled[:, None]),
    )
