"""Sample names: TCGA and TARGET barcodes, and matching names between files."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

import pandas as pd

# The more specific first: beside `case_submitter_id`, the GDC's `case_id` is a UUID.
PATIENT_COLUMNS = (
    *("patient id", "patient identifier", "patient barcode", "bcr patient barcode"),
    *("case submitter id", "cases submitter id", "submitter id", "patient"),
    *(
        f"{who} {suffix}"
        for who in ("patient", "case", "subject", "donor", "participant", "individual")
        for suffix in ("id", "identifier", "barcode", "submitter id", "no", "nr", "number", "code")
    ),
    *("subject", "donor", "participant", "individual"),
)
_BARCODE = re.compile(
    r"(TCGA[-._]\w\w[-._][A-Z0-9]{4}|TARGET[-._]\d\d[-._][A-Z0-9]{6})"
    r"(?:[-._](\d\d)([A-Z]?(?:[-._][-.\w]*)?))?"
)
_ACCESSION = re.compile(r"(?:GSM|[SED]RR)\d+")
_MARK, _PREFIX_OF_R = re.compile(r"[\W_]"), re.compile(r"^x(?=[\d.])")
_NAMES_KEPT = 2**15
_NORMAL_TYPES, _PRIMARY_TYPES = range(10, 30), (1, 3, 9)


class _Barcode(NamedTuple):
    patient: str
    type: int | None
    rest: str


@lru_cache(_NAMES_KEPT)
def _barcode(sample: str) -> _Barcode | None:
    if (found := _BARCODE.fullmatch(str(sample).upper())) is None:
        return None
    patient, rest = (
        (part or "").replace(".", "-").replace("_", "-") for part in (found[1], found[3])
    )
    return _Barcode(patient, int(found[2]) if found[2] else None, rest)


def patient_of(sample: str) -> str:
    """The patient part of a TCGA barcode; any other name as it is."""
    barcode = _barcode(sample)
    return barcode.patient if barcode else sample


def sample_type(sample: str) -> int | None:
    """A TCGA barcode's sample type: 1 primary tumour, 6 metastasis, 11 solid normal, ..."""
    barcode = _barcode(sample)
    return barcode.type if barcode else None


def is_normal(sample: str) -> bool:
    """Whether the name is a TCGA barcode of normal or control tissue."""
    return sample_type(sample) in _NORMAL_TYPES


def is_primary(sample: str) -> bool:
    """Whether the name is a TCGA barcode of a primary tumour."""
    return sample_type(sample) in _PRIMARY_TYPES


def match_samples(samples: pd.Index, known: pd.Index) -> pd.Series:
    """Each sample's entry in `known`, indexed by sample. Unmatched samples are left out.

    A name matches itself; else the one name that R or a spreadsheet could have made from it, or
    it from, or that has its accession; else a TCGA barcode of the same patient and sample type.
    A barcode of a patient stands for their tumour, never for normal tissue.
    """
    names, entries = list(dict.fromkeys(samples.tolist())), set(known.tolist())
    found = {name: name for name in names if name in entries}
    if len(found) < len(names) and entries:
        rest = [name for name in names if name not in found]
        free = entries - set(found)
        found |= _by_barcode(rest, entries) | _by_key(rest, free, _accession_of)
        found |= _by_key(rest, free, spelling_of)
    matched = [name for name in names if name in found]
    index = pd.Index(matched, dtype=samples.dtype, name=samples.name)
    return pd.Series([found[name] for name in matched], index, dtype=known.dtype)


@lru_cache(_NAMES_KEPT)
def spelling_of(name: str) -> str:
    """What is left of a name after R's make.names, a change of case, or being read as a number."""
    name = _PREFIX_OF_R.sub("", _MARK.sub(".", str(name).lower()))
    return name.lstrip("0") if name.isdecimal() else name


def _accession_of(name: str) -> str:
    """GSM123 for GSM123_liver_1 and GSM123.CEL."""
    found = _ACCESSION.match(name := str(name))
    return found[0] if found else name


def _by_key(names: list[str], entries: set[str], key_of: Callable[[str], str]) -> dict[str, str]:
    own, spelled = list(map(key_of, names)), list(map(key_of, entries))
    ours, theirs = Counter(own), Counter(spelled)
    by_key = dict(zip(spelled, entries, strict=True))
    pairs = zip(names, own, strict=True)
    return {name: by_key[key] for name, key in pairs if theirs.get(key) == 1 == ours[key]}


def _by_barcode(names: list[str], entries: set[str]) -> dict[str, str]:
    by_patient = defaultdict(list)
    for entry in sorted(entries) if any(map(_barcode, names)) else ():
        if barcode := _barcode(entry):
            by_patient[barcode.patient].append((entry, barcode))
    found = {}
    for name in names:
        if own := _barcode(name):
            fits = {entry: _fit(own, other) for entry, other in by_patient[own.patient]}
            if any(fits.values()):
                found[name] = max(fits, key=fits.__getitem__)
    return found


def _fit(own: _Barcode, other: _Barcode) -> int:
    """How well two barcodes of one patient agree; 0 if they are different tissues."""
    if own.type == other.type:
        return 3 + len(list(takewhile(bool, map(str.__eq__, own.rest, other.rest))))
    if own.type is not None and other.type is not None:
        return 0
    kind = own.type or other.type or 0
    return 0 if kind in _NORMAL_TYPES else 2 if kind in _PRIMARY_TYPES else 1
