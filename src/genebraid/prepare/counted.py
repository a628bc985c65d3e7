"""A patient who is in two cohorts counts once, in the first by name."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Self

import pandas as pd

from genebraid.core.cohort import Cohort
from genebraid.core.errors import InputError, listed
from genebraid.prepare.one_per_patient import patients_of
from genebraid.prepare.samples import patient_of
from genebraid.prepare.tissues import is_normal_tissue
from genebraid.prepare.twins import Fingerprint

_Rows = list[tuple[object, ...]]

SEEN_BEFORE = "patient of an earlier cohort"

# Names that mean the same in every file, as "S1" does not.
_UNIVERSAL = re.compile(r"TCGA-\w\w-\w{4}|TARGET-\d\d-\w{6}|C3[LN]-\d{5}|(?:GSM|[SED]RR)\d{4,}")
_FEWEST_LEFT, _FEWEST_TELLING_ROWS = 10, 5
# By chance, at most 1/e of a table's rows are found exactly once in another.
_SHARE_BEYOND_CHANCE, _FEWEST_RENAMED = 0.7, 15


def is_universal(name: str) -> bool:
    return _UNIVERSAL.match(patient_of(name)) is not None


@dataclass(frozen=True, eq=False)
class Identities:
    """Who a cohort's samples are.

    `people` has `patient` and `normal` by sample. `universal` has a sample, a name for it or its
    patient that means the same everywhere, and whether it is normal tissue.
    """

    cohort: str
    people: pd.DataFrame
    universal: list[tuple[str, str, bool]]
    fingerprint: Fingerprint

    @classmethod
    def of(cls, cohort: Cohort) -> Self:
        table = pd.DataFrame(index=cohort.samples) if cohort.clinical is None else cohort.clinical
        people = pd.DataFrame({"patient": patients_of(table), "normal": is_normal_tissue(table)})
        columns = people.index, people["patient"], people["normal"]
        universal = [
            (sample, found[0], normal)
            for sample, patient, normal in zip(*(own.tolist() for own in columns), strict=True)
            for name in {patient_of(sample), patient}
            if (found := _UNIVERSAL.match(str(name)))
        ]
        return cls(cohort.name, people, universal, Fingerprint.of(cohort))

    def among(self, samples: pd.Index) -> Self:
        chosen = set(samples.tolist())
        universal = [row for row in self.universal if row[0] in chosen]
        return replace(self, people=self.people.loc[samples], universal=universal)

    def repeats(self, earlier: Iterable["Identities"], *, of_any_tissue: bool = False) -> pd.Series:
        """For each sample whose patient is in an `earlier` cohort, the name of that cohort.

        Unless `of_any_tissue`, one cohort may hold a patient's tumour and another the normal.
        """
        found: dict[str, str] = {}
        names = self._names(of_any_tissue)
        for other in earlier:
            twins, used = self.fingerprint.twins_in(other.fingerprint), other.people.index
            theirs = {name for _, name in other._names(of_any_tissue)} if names else set()
            same = [sample for sample, name in names if name in theirs]
            if same := same + [sample for sample, twin in twins.items() if twin in used]:
                group = self.people.groupby(["patient"] + ["normal"] * (not of_any_tissue)).ngroup()
                found = dict.fromkeys(group.index[group.isin(group[same])], other.cohort) | found
        return pd.Series(found, dtype=str)

    def _names(self, of_any_tissue: bool) -> list[tuple[str, tuple[str, bool]]]:
        return [
            (sample, (name, normal and not of_any_tissue))
            for sample, name, normal in self.universal
        ]


def without_repeats(cohort: Cohort, own: Identities, earlier: Iterable[Identities]) -> Cohort:
    """The cohort, whose identities are `own`, without the patients of `earlier` ones."""
    if (repeats := own.repeats(earlier)).empty:
        return cohort
    kept, others = cohort.samples.difference(repeats.index), listed(sorted(set(repeats)))
    if len(kept) < min(_FEWEST_LEFT, len(repeats)):
        raise InputError(
            f"{cohort.name}: {len(repeats):,} of its {len(cohort.samples):,} samples are of "
            f"patients in {others}, by their names or their expression, and no patient may count "
            "twice. Give only one of these cohorts."
        )
    return cohort.with_samples(kept).changed(
        f"Left out {len(repeats):,} samples of patients who are in {others}.",
        left_out={**cohort.left_out, **dict.fromkeys(repeats.index, SEEN_BEFORE)},
    )


@dataclass(frozen=True, eq=False)
class _Used:
    """A cohort's counted samples, and their data by column, with None for a gap."""

    identities: Identities
    samples: list[str]
    patients: list[str]
    data: dict[str, list[object]]

    @classmethod
    def of(cls, identities: Identities, data: pd.DataFrame) -> Self:
        own = identities.among(data.index)
        cells = data.to_numpy(object, copy=True)
        cells[data.isna().to_numpy(bool)] = None
        columns = dict(zip(data.columns, cells.T.tolist(), strict=True))
        return cls(own, data.index.tolist(), own.people["patient"].tolist(), columns)


@dataclass
class Counted:
    """The patients that a test has used so far. One that lacks data may count in a later cohort."""

    _used: list[_Used] = field(default_factory=list)
    # The first cohort waits for a second, without which no one need be identified.
    _first: tuple[Cohort, pd.DataFrame] | None = None
    _last: tuple[Cohort, Identities] | None = None

    def repeats(self, cohort: Cohort) -> pd.Index:
        if not (earlier := [used.identities for used in self._earlier()]):
            return cohort.samples[:0]
        return self._identities(cohort).repeats(earlier, of_any_tissue=True).index

    def add(self, cohort: Cohort, data: pd.DataFrame) -> None:
        """Count the samples of `data`, which is what the test uses of them beside expression."""
        if not self._earlier():
            self._first = cohort, data
            return
        own = _Used.of(self._identities(cohort), data)
        for other in self._used:
            _refuse_shared_data(other, own)
        self._used.append(own)

    def _earlier(self) -> list[_Used]:
        if self._first is not None:
            (cohort, data), self._first = self._first, None
            self._used.append(_Used.of(self._identities(cohort), data))
        return self._used

    def _identities(self, cohort: Cohort) -> Identities:
        if self._last is None or self._last[0] is not cohort:
            self._last = cohort, Identities.of(cohort)
        return self._last[1]


def _refuse_shared_data(one: _Used, other: _Used) -> None:
    """Samples with the same clinical data in two cohorts cannot count in both.

    Which cohort should keep them is not known: a table of one may have matched the other's "S1".
    """
    if not (columns := [name for name in one.data if name in other.data]):
        return
    ours, theirs = (
        list(zip(*map(own.data.__getitem__, columns), strict=True)) for own in (one, other)
    )
    by_sample = _equal_rows(one.samples, ours, other.samples, theirs)
    if shared := by_sample or _equal_rows(one.patients, ours, other.patients, theirs):
        what = f"samples of the same names and the same clinical data, such as {shared[0]}"
    elif {"time", "event"} <= set(columns) and (shared := _renamed_rows(one.samples, ours, theirs)):
        what = f"samples with the same outcomes under other names, such as {shared[0]}"
    else:
        return
    raise InputError(
        f"{one.identities.cohort} and {other.identities.cohort} have {len(shared):,} {what}. If "
        "they are the same patients, give only one of these cohorts. If not, give each cohort its "
        "own table, named after it as NAME.clinical.tsv."
    )


def _equal_rows(names: list[str], rows: _Rows, other_names: list[str], others: _Rows) -> list[str]:
    """Of a name's several rows, the first counts."""
    ours = dict(zip(reversed(names), reversed(rows), strict=True))
    theirs = dict(zip(reversed(other_names), reversed(others), strict=True))
    shared = [name for name in dict.fromkeys(names) if name in theirs]
    # Two studies may well both have controls S1 to S10 and cases S11 to S20.
    is_telling = len({ours[name] for name in shared}) >= _FEWEST_TELLING_ROWS
    return shared if is_telling and all(ours[name] == theirs[name] for name in shared) else []


def _renamed_rows(names: list[str], rows: _Rows, others: _Rows) -> list[str]:
    ours, theirs = Counter(rows), Counter(others)
    pairs = zip(names, rows, strict=True)
    found = [name for name, row in pairs if theirs.get(row) == 1 == ours[row]]
    needed = max(_FEWEST_RENAMED, _SHARE_BEYOND_CHANCE * min(len(rows), len(others)))
    return found if len(found) >= needed else []
