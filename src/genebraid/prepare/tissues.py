"""Tumour or normal tissue, from barcodes, from columns of any name, or from samples' names."""

import re
from collections.abc import Iterable
from enum import IntEnum
from functools import lru_cache
from typing import Literal

import numpy as np
import pandas as pd

from genebraid.core.arrays import Integers
from genebraid.prepare.column_names import find_column, key_of
from genebraid.prepare.events import is_unknown
from genebraid.prepare.outcome_names import words_of
from genebraid.prepare.samples import (
    PATIENT_COLUMNS,
    is_normal,
    is_primary,
    patient_of,
    sample_type,
)

TissueChoice = Literal["auto", "tumour", "normal", "all"]


class Tissue(IntEnum):
    """In the order in which a sample may stand for its patient."""

    PRIMARY = 0
    TUMOUR = 1
    UNKNOWN = 2
    LATER = 3
    NORMAL = 4


_TUMOURS = [Tissue.PRIMARY, Tissue.TUMOUR, Tissue.LATER]
_MOST_SPECIFIC = np.array(
    [Tissue.NORMAL, Tissue.LATER, Tissue.PRIMARY, Tissue.TUMOUR, Tissue.UNKNOWN]
)

# Column names, without case and punctuation: those about tissue, those that often are or may be,
# and those whose "normal" and "cancer" are about something else.
_ABOUT_TISSUE = re.compile(
    r"(?:samples?)?(?:tissue(?:type|status|source|class|group)?|(?:sample|specimen)(?:type|class)"
    r"(?:id|code)?|sourcename|tumou?r(?:or|vs)?normal|shortlettercode)(?:ch1)?"
)
_OFTEN_TISSUE = re.compile(rf"{_ABOUT_TISSUE.pattern}|(?:sample)?group|type|condition|diseasestate")
_MAY_BE_TISSUE = re.compile(
    rf"{_OFTEN_TISSUE.pattern}|(?:sample)?(?:class|category|source|status|phenotype|label)"
    r"|disease(?:state|status)?(?:ch1)?"
)
_NOT_TISSUE = re.compile(
    r"death|cause|history|prior|family|margin|node|scan|imag|finding|result|treat|therap|drug"
    r"|subtype|pam50|allele|matched|paired|ch2$"
)
_FLAG = re.compile(r"(is)?(?:(tumou?r|cancer|malignant)|normal)(sample|tissue)?")
_YES = {"1", "yes", "y", "true", "t"}
_NO = {"0", "no", "n", "false", "f"}

# Values, as `words_of` gives them.
_NORMAL = re.compile(
    r"\b(?:normal(?!i[sz]|.*like| ?(?:karyo|weight|risk))|healthy|adjacent|(?:adj|nat|gtex)\b"
    r"|uninvolved|(?:non|not|para|peri|juxta) ?(?:tumou?r|cancer|carcinom|malignant|neoplas))"
)
_NORMAL_BESIDE_TUMOUR = re.compile(
    r"\b(?:controls?|ctrl|(?:tumou?r|cancer) free|no (?:tumou?r|cancer)|surrounding|norm)\b"
    r"|^mucosa$"
)
_TUMOUR = re.compile(
    r"tumou?r|cancer|malignan|neoplas|(?<!str)(?<!glauc)omas?\b|leuka?emia|\b(?:crc|[her]cc|ccrcc"
    r"|escc|n?sclc|pdac|tnbc|dcis|idc|gbm|aml|brca|luad|lusc|coad|kirc|lihc|stad|prad|hnscc?)\b"
)
_LATER = re.compile(r"(?<!non )(?<!no )(?:metasta|recurr|relaps)")
# Beside these, a bare "normal" is a subtype of breast cancer, or a reading of some test.
_OTHER_SCALE = re.compile(
    r"^(?:lum|basal|her ?2)|^(?:abnormal|high|low|elevated|raised|reduced|obese|\w+weight|gain|loss"
    r"|amplified|amplification|deleted|deletion|mutant|mutated)$"
)
_CODES = {
    **dict.fromkeys(["t", "tu", "tum", "tt", "ca", "tp", "pt"], Tissue.TUMOUR),
    **dict.fromkeys(["m", "met", "tm", "tr", "r"], Tissue.LATER),
    **dict.fromkeys(["n", "nt", "nat", "an", "ant", "adj", "nor", "norm", "nl"], Tissue.NORMAL),
}
# These tell nothing in a column of any other name. The numbers are TCGA's.
_CODES_OF_TISSUE = {
    **dict.fromkeys(["c", "1"], Tissue.TUMOUR),
    **dict.fromkeys(["2", "6"], Tissue.LATER),
    **dict.fromkeys(["a", "p", "no", "pn", "10", "11"], Tissue.NORMAL),
    **dict.fromkeys(["benign", "margin", "mucosa", "blood"], Tissue.NORMAL),
}
# In P3_N, N3 and 3N_L001, but not in C3N-00010.
_CODE_IN_NAME = re.compile(
    r"(?<![a-z])(?:t|tu|ca|n|nt|nat|adj|tumou?r|cancer|normal|adjacent)(?![a-z])(?!(?<=\d.)\W\d{3})",
    re.IGNORECASE,
)
_NEARLY_ALL = 0.9
_MOST_LEVELS = 20


def tissues_of(table: pd.DataFrame) -> pd.Series:
    """Each sample's `Tissue`. The table is indexed by sample, and may have no columns."""
    names, columns = table.index.tolist(), table.columns.tolist()
    barcodes = np.array(list(map(_in_barcode, names)), int)
    if (has_none := barcodes == Tissue.UNKNOWN).any():
        named = [name for name in columns if _OFTEN_TISSUE.fullmatch(key_of(name))]
        tissues = _combined([np.full(len(names), Tissue.UNKNOWN), *_in_columns(table, named)])
        if not _is_mixed(tissues):
            others = _in_columns(table, [name for name in columns if name not in named])
            tissues = _combined([tissues, *filter(_is_mixed, others)])
        if Tissue.NORMAL not in tissues:
            tissues = _combined([tissues, _in_names(list(map(str, names)))])
        barcodes[has_none] = tissues[has_none]
    return pd.Series(barcodes, table.index)


def is_normal_tissue(table: pd.DataFrame) -> pd.Series:
    return tissues_of(table) == Tissue.NORMAL


def of_other_tissue(
    table: pd.DataFrame, choice: TissueChoice, named: Iterable[str], removed: Iterable[str] = ()
) -> pd.Series:
    """Which samples are not of the chosen tissue.

    "auto" takes the tumours of a cohort that has both, unless one of the columns that the user
    `named` tells them apart: then both are meant. One whose effect is `removed` must name the
    tissues for that, as a batch may well hold only normal samples.
    """
    if choice == "all":
        return pd.Series(False, table.index)
    tissues = tissues_of(table)
    normal = tissues == Tissue.NORMAL
    if choice != "auto":
        return normal if choice == "tumour" else ~normal
    both = columns_tell_tissue(table, named) or any(
        map(_is_mixed, _in_columns(table, _found(table, removed)))
    )
    return normal & (_is_mixed(tissues) and not both)


def columns_tell_tissue(table: pd.DataFrame, names: Iterable[str]) -> bool:
    """Whether one of these columns tells tumours from normal tissue."""
    return any(_tells(table, column, is_normal_tissue(table)) for column in _found(table, names))


def _found(table: pd.DataFrame, names: Iterable[str]) -> Iterable[str]:
    return filter(None, (find_column(table, [name]) for name in names))


def names_tell_tissue(samples: pd.Index) -> bool:
    """Whether the names alone show both tumours and normal tissue."""
    return _is_mixed(tissues_of(pd.DataFrame(index=samples)))


def with_implied(samples: pd.Index, table: pd.DataFrame | None) -> pd.DataFrame:
    """The table, with `group` (tumour or normal) and `patient` if only the names give them."""
    table = pd.DataFrame(index=samples) if table is None else table
    tissues, patients = tissues_of(table.iloc[:, :0]), samples.map(patient_of)
    if patients.equals(samples):
        if not _is_mixed(tissues):
            return table
        patients = samples.map(_without_code)
    groups = tissues.map(dict.fromkeys(_TUMOURS, "tumour") | {Tissue.NORMAL: "normal"})
    if find_column(table, ["group"]) is None:
        table = table.assign(group=groups)
    return table if find_column(table, PATIENT_COLUMNS) else table.assign(patient=patients)


def _is_mixed(tissues: pd.Series | Integers) -> bool:
    present = set(tissues.tolist())
    return Tissue.NORMAL in present and not present.isdisjoint(_TUMOURS)


def _tells(table: pd.DataFrame, name: str, normal: pd.Series) -> bool:
    """Whether the column names normal tissue, or gives most of it levels of its own."""
    column = table[name]
    apart = column[normal].notna() & ~column[normal].isin(column[~normal])
    has_levels = column.nunique() <= min(_MOST_LEVELS, len(column) / 2)
    return bool(has_levels and apart.mean() >= 0.5) or _is_mixed(_in_column(column, table))


def _combined(opinions: list[Integers]) -> Integers:
    """The most specific: a sample from a "cancer" patient may yet be "adjacent" tissue."""
    combined: Integers = _MOST_SPECIFIC[np.argsort(_MOST_SPECIFIC)[opinions].min(axis=0)]
    return combined


def _in_barcode(name: str) -> Tissue:
    if sample_type(name) is None:
        return Tissue.UNKNOWN
    if is_primary(name):
        return Tissue.PRIMARY
    return Tissue.NORMAL if is_normal(name) else Tissue.LATER


def _in_columns(table: pd.DataFrame, names: Iterable[str]) -> list[Integers]:
    return [_in_column(table[name], table) for name in names]


def _in_column(column: pd.Series, table: pd.DataFrame) -> Integers:
    key = key_of(column.name)
    is_tissue, may_be = bool(_ABOUT_TISSUE.fullmatch(key)), bool(_MAY_BE_TISSUE.fullmatch(key))
    flag, is_numeric = _FLAG.fullmatch(key), pd.api.types.is_float_dtype(column)
    if _NOT_TISSUE.search(key) or (is_numeric and not (is_tissue or flag)):
        return np.full(len(column), Tissue.UNKNOWN)
    places, levels = pd.factorize(column)
    words = [words_of(str(level).removesuffix(".0")) for level in levels.tolist()]
    texts = set(words)
    if flag and texts <= _YES | _NO:
        # A bare "tumour: no" may as well say that the patient is free of it.
        is_of_sample = flag[1] or flag[3] or _differs_within_patients(column, table)
        normal = _NO if flag[2] else _YES
        said = {t: Tissue.NORMAL if t in normal else Tissue.TUMOUR for t in texts if is_of_sample}
    elif texts == {"case", "control"} and _differs_within_patients(column, table):
        said = {"case": Tissue.TUMOUR, "control": Tissue.NORMAL} if may_be else {}
    else:
        codes = _CODES | (_CODES_OF_TISSUE if is_tissue else {})
        said = _in_words(texts, may_be)
        coded = {text: codes.get(text, said[text]) for text in texts}
        # Beside other single letters, T and N are only two more of them.
        rest = [t for t in texts if coded[t] == Tissue.UNKNOWN and not is_unknown(t)]
        is_coded = not rest or (may_be and all(len(t) > 1 and not t.isdecimal() for t in rest))
        if is_coded and _is_mixed(np.array(list(coded.values()))):
            said = coded
        if is_tissue and Tissue.NORMAL in said.values():
            said = {t: Tissue.TUMOUR if own == Tissue.UNKNOWN else own for t, own in said.items()}
    # A gap's place is -1.
    tissues: Integers = np.array(
        [*(said.get(text, Tissue.UNKNOWN) for text in words), Tissue.UNKNOWN]
    )
    return tissues[places]


def _in_words(texts: set[str], may_be_tissue: bool) -> dict[str, Tissue]:
    def tissue(text: str) -> Tissue:
        if _NORMAL.search(text):
            return Tissue.UNKNOWN if text == "normal" and is_other_scale else Tissue.NORMAL
        if _NORMAL_BESIDE_TUMOUR.search(text):
            return Tissue.UNKNOWN
        if _LATER.search(text):
            return Tissue.LATER
        if "primary" in text:
            return Tissue.PRIMARY
        return Tissue.TUMOUR if _TUMOUR.search(text) else Tissue.UNKNOWN

    is_other_scale = any(map(_OTHER_SCALE.search, texts))
    said = {text: tissue(text) for text in texts}
    # "With tumour" and "tumour free" are a patient's state at the last visit.
    if may_be_tissue and Tissue.TUMOUR in said.values() and "with tumor" not in texts:
        said |= {text: Tissue.NORMAL for text in texts if _NORMAL_BESIDE_TUMOUR.search(text)}
    return said


def _differs_within_patients(column: pd.Series, table: pd.DataFrame) -> bool:
    patients = find_column(table, PATIENT_COLUMNS)
    return patients is not None and bool((column.groupby(table[patients]).nunique() > 1).any())


def _in_names(names: list[str]) -> Integers:
    """Words, as in Normal_3; letters, as in P3_N, if nearly all have one or a partner without."""
    words, coded = zip(*map(_words_and_code, names), strict=True)
    said = _in_words(set(words), may_be_tissue=False)
    tissues = np.array([said[text] for text in words], int)
    both = np.where(tissues != Tissue.UNKNOWN, tissues, coded)
    partners = {_without_code(names[place]) for place in np.flatnonzero(both == Tissue.NORMAL)}
    if 2 * len(partners.intersection(names)) > len(partners):  # C3L-00004 beside C3L-00004.N
        return np.where(both == Tissue.UNKNOWN, Tissue.TUMOUR, both)
    return both if _is_mixed(both) and (both != Tissue.UNKNOWN).mean() >= _NEARLY_ALL else tissues


@lru_cache(2**15)
def _words_and_code(name: str) -> tuple[str, int]:
    last = "".join(_CODE_IN_NAME.findall(name)[-1:]).lower()
    return re.sub(r"\d+", " ", words_of(name)).strip(), int(_CODES.get(last, Tissue.UNKNOWN))


def _without_code(name: str) -> str:
    *_, last = None, *_CODE_IN_NAME.finditer(name)
    return (name[: last.start()] + name[last.end() :]).strip("-_. ") if last else name
