"""One cohort that is yet to be read, and its reading."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from threading import Lock
from typing import Any

import pandas as pd

from genebraid.core.cohort import Cohort, Scale
from genebraid.core.errors import InputError, examples
from genebraid.io.clinical import (
    has_level,
    join_tables,
    parse_condition,
    select_samples,
    with_types,
)
from genebraid.io.expression.counts import SampleFiles
from genebraid.io.expression.genes import genes_of
from genebraid.io.expression.h5ad import is_anndata
from genebraid.io.expression.matrix import Matrix
from genebraid.io.expression.pgcna2 import ListedFile
from genebraid.io.expression.sample_sheet import named_by_sheet
from genebraid.io.expression.transcript_sums import summed_to_genes
from genebraid.io.formats import estimate_shape, read_matrix
from genebraid.io.identifiers import read_identifiers
from genebraid.io.platforms import Platform, read_platforms
from genebraid.io.tables import as_text
from genebraid.io.text import is_path
from genebraid.prepare.adjust import (
    adjusted,
    column_of,
    has_values,
    terms_with_values,
    with_adjustment,
)
from genebraid.prepare.arrange import arrange
from genebraid.prepare.counted import Identities, without_repeats
from genebraid.prepare.identifiers import GeneNames, Identifiers
from genebraid.prepare.mitochondrial import spelled_as_in
from genebraid.prepare.normalise import normalise_with_target
from genebraid.prepare.one_per_patient import NORMAL_TISSUE
from genebraid.prepare.sample_columns import sample_columns
from genebraid.prepare.tissues import names_tell_tissue, of_other_tissue, with_implied
from genebraid.runtime.console import note, quiet, recording_notes
from genebraid.runtime.parallel import stop_if_abandoned
from genebraid.runtime.remembered import remembered, state_of

SIDE_INPUTS = ("tables", "companions", "identifiers", "platform", "reference")


@dataclass(frozen=True, eq=False)
class Annotation:
    """What all cohorts of a call share, read when the first needs it."""

    identifier_table: Any
    platform_tables: list[Any]

    @cached_property
    def identifiers(self) -> Identifiers:
        return read_identifiers(self.identifier_table)

    @cached_property
    def platforms(self) -> list[Platform]:
        return [found for table in self.platform_tables for found in read_platforms(table)]


@dataclass(frozen=True, eq=False, kw_only=True)
class Read:
    """A cohort, with the `scale`, `format` and `shape` of its source, and what was `dropped`."""

    cohort: Cohort
    scale: Scale
    format: str
    shape: tuple[int, ...]
    remarks: list[str]
    dropped: list[tuple[str, str, str]]


@dataclass
class _Found:
    """What is kept of a cohort once it is read. Cohorts are read side by side, so with a lock."""

    lock: Lock = field(default_factory=Lock)
    identities: Identities | None = None
    left_out: Mapping[str, str] = field(default_factory=dict)
    samples: Sequence[str] = ()


@dataclass(frozen=True, eq=False, kw_only=True)
class CohortSource:
    """A cohort that has not been read yet.

    `tables` were given by the user, and overrule the `companions` that lie beside the cohort.
    """

    name: str
    item: Any
    tables: list[Any]
    companions: list[Path]
    platforms: list[Path]
    annotation: Annotation
    options: Mapping[str, Any]
    # The genes with which its own are compared: those of the modules, or of the other cohorts.
    module_genes: pd.Index | None = None
    others: Sequence["CohortSource"] = ()
    # The columns that the step compares or adjusts for, and whether it wants both tissues anyway.
    columns: Sequence[str] = ()
    every_tissue: bool = True
    # The cohorts to which the same options apply, and the conditions and columns that the
    # modules' cohorts have met.
    peers: Sequence["CohortSource"] = ()
    met: Sequence[str] = ()
    # If the step pools cohorts, those whose patients are left out of this one.
    earlier: Sequence["CohortSource"] | None = None
    found: _Found = field(init=False, default_factory=_Found)

    @property
    def label(self) -> str:
        """What a message calls it: its path, if it has one."""
        item = self.item
        if isinstance(item, SampleFiles | ListedFile):
            return str(item.folder if isinstance(item, SampleFiles) else item.path)
        return str(item) if is_path(item) else self.name

    @property
    def inputs(self) -> Mapping[str, Any]:
        item = self.item
        if isinstance(item, SampleFiles):
            own: dict[str, Any] = {"sample_files": item.files}
        elif isinstance(item, ListedFile):
            own = {"expression": item.path, "file_info": item.info}
        elif is_anndata(item):
            values = read_matrix(item, self.name, self.options["layer"]).values
            own = {"expression": [values, item.obs.reset_index(), item.var.reset_index()]}
        else:
            own = {"expression": item}
        return own | {
            "tables": self.tables,
            "companions": self.companions,
            "identifiers": self.annotation.identifier_table,
            "platform": [*self.annotation.platform_tables, *self.platforms],
        }

    @property
    def _state(self) -> Hashable:
        """Its name and its inputs, by which a study remembers what it has read."""
        shared = self.annotation.identifier_table, self.annotation.platform_tables
        own = [self.item, self.tables, self.companions, self.platforms, *shared]
        return self.name, self.options["layer"], state_of(own)

    def estimated_shape(self) -> tuple[int, int]:
        """About how many rows and samples there are, without reading them all."""
        if isinstance(self.item, Cohort):
            return len(self.item.genes), len(self.item.samples)
        return remembered(("shape", state_of(self.item)), lambda: estimate_shape(self.item))

    def read(self, expected: Scale | None = None) -> Cohort:
        """The chosen samples on their own scale, with sorted, unique genes and `clinical`."""
        stop_if_abandoned()
        with self.found.lock:
            reading = self.reading(expected)
            cohort = reading.cohort
            own = self.found.identities = None if self.earlier is None else Identities.of(cohort)
        if own is not None and self.earlier:
            cohort = without_repeats(cohort, own, [other.identities() for other in self.earlier])
        cohort = self.with_adjustment(cohort)
        self.found.left_out, self.found.samples = cohort.left_out, cohort.samples.tolist()
        known = len(self.item.history) if isinstance(self.item, Cohort) else 0
        for sentence in [*reading.remarks, *cohort.history[known:]]:
            note(f"{self.name}: {sentence}")
        return cohort

    def with_adjustment(self, read: Cohort) -> Cohort:
        """With the design that `adjust` and `protect` name, for `adjusted` to apply."""

        def terms(option: str) -> list[str]:
            return terms_with_values(read, self.options[option], self._has_values_elsewhere)

        if adjust := terms("adjust"):
            return with_adjustment(read, adjust, terms("protect"))
        return read

    def _has_values_elsewhere(self, term: str) -> bool:
        others = (own for own in self.peers or self.others if own.name != self.name)
        return term in self.met or any(has_values(own._sample_columns, term) for own in others)

    @cached_property
    def _sample_columns(self) -> pd.DataFrame:
        with quiet(), recording_notes():
            return sample_columns(self.reading().cohort)

    def identities(self) -> Identities:
        with self.found.lock:
            if self.found.identities is None:
                with quiet(), recording_notes():
                    self.found.identities = Identities.of(self.reading().cohort)
            return self.found.identities

    @cached_property
    def table(self) -> pd.DataFrame:
        """What is known of every sample in the file, with nothing said of it."""
        with quiet(), recording_notes():
            return self._described(self._matrix)[1]

    def prepared(self, read: Cohort | None = None) -> Cohort:
        """`read`, then normalised and adjusted."""
        return self.prepared_with_target(read)[0]

    def prepared_with_target(self, read: Cohort | None = None) -> tuple[Cohort, pd.DataFrame]:
        """Also what it was normalised to."""
        cohort, how = read or self.read(), self.options["normalize"]
        key = "normalised", self._state, how, _names(cohort.genes), _names(cohort.samples)
        plain = replace(cohort, clinical=None, adjustment=None)
        known, target = remembered(
            (*key, cohort.scale, cohort.history), lambda: normalise_with_target(plain, how)
        )
        kept = {name: getattr(cohort, name) for name in ("clinical", "adjustment", "left_out")}
        return adjusted(replace(known, **kept)), target

    def reading(self, expected: Scale | None = None) -> Read:
        matrix = cache(self._matrix)
        clinical, table = self._described(matrix)
        left_out, said = self._left_out(table)
        chosen = table.index[~table.index.isin(left_out)]
        read = self._arranged(matrix, table.index, chosen, expected)
        given = self.item if isinstance(self.item, Cohort) else None
        left_out |= {name: why for kind, name, why in read.dropped if kind == "sample"}
        cohort = replace(
            read.cohort,
            name=self.name,
            clinical=None if clinical is None else clinical.loc[read.cohort.samples],
            history=(*(given.history if given else []), *read.cohort.history, *said),
            left_out=left_out,
            adjustment=given.adjustment if given else None,
        )
        return replace(read, cohort=cohort)

    def _described(self, matrix: Callable[[], Matrix]) -> tuple[pd.DataFrame | None, pd.DataFrame]:
        """The samples' table, if there is one; and that with what their names imply."""

        def describe() -> tuple[pd.DataFrame | None, pd.DataFrame]:
            samples = pd.Index((found := matrix()).samples, dtype=str, name="sample")
            table = with_implied(samples, clinical := self._clinical(found, samples))
            return table if names_tell_tissue(samples) else clinical, table

        return remembered(("samples", self._state), describe)

    def _arranged(
        self,
        matrix: Callable[[], Matrix],
        samples: pd.Index,
        chosen: pd.Index,
        expected: Scale | None,
    ) -> Read:
        def read() -> Read:
            found = matrix()
            arranged = arrange(
                self.label,
                found.values,
                next(iter(found.labels.values())),
                genes,
                samples,
                chosen,
                scale=found.scale,
                normalize=how,
                expected=expected,
            )
            return Read(
                cohort=arranged.cohort,
                scale=arranged.scale,
                format=found.format,
                shape=found.values.shape,
                remarks=found.remarks,
                dropped=arranged.dropped,
            )

        genes, how = self._genes(matrix), self.options["normalize"]
        named = tuple(genes.genes), tuple(genes.history)
        return remembered(("arranged", self._state, named, _names(chosen), how, expected), read)

    def _left_out(self, table: pd.DataFrame) -> tuple[dict[str, str], list[str]]:
        """The samples that `where` and `tissue` leave out, with why; and that in sentences."""
        where, tissue = self.options["where"], self.options["tissue"]
        chosen = select_samples(self.label, table, where, self._is_met_elsewhere)
        conditions = " and ".join(where)
        left_out = dict.fromkeys(table.index.difference(chosen), f"not {conditions}")
        said = [f"Kept {len(chosen):,} of {len(table):,} samples: {conditions}."] * bool(where)
        if tissue == "auto" and self.every_tissue:
            return left_out, said
        asked = [column for column, is_negated, _ in map(parse_condition, where) if not is_negated]
        removed = map(column_of, self.options["adjust"])
        other = of_other_tissue(table, tissue, [*asked, *self.columns], removed).loc[chosen]
        if other.all() and tissue != "auto":
            raise InputError(
                f"{self.label}: no sample is known to be {tissue} tissue (--tissue). Give a sample "
                "table that says so, or select samples with --where."
            )
        if other.any() and not other.all():
            reason = "not normal tissue" if tissue == "normal" else NORMAL_TISSUE
            left_out |= dict.fromkeys(chosen[other], reason)
            said.append(f"Left out {other.sum():,} of {len(chosen):,} samples: {reason}.")
            if tissue == "auto":
                note(f"{self.name}: it has tumours and normal tissue. --tissue chooses among them.")
        return left_out, said

    def _is_met_elsewhere(self, condition: str) -> bool:
        return condition in self.met or any(has_level(own.table, condition) for own in self.peers)

    def _matrix(self) -> Matrix:
        item = self.item
        if isinstance(item, Cohort):
            genes, samples = as_text(item.genes), as_text(item.samples)
            return Matrix(
                values=item.values,
                labels={"gene": genes},
                samples=samples,
                scale=item.scale,
                format="Cohort",
            )
        matrix = summed_to_genes(
            read_matrix(item, self.label, self.options["layer"]), self.label, self._platforms
        )
        if isinstance(item, SampleFiles):
            return named_by_sheet(matrix, self.label, [*self.companions, *self.tables])
        return matrix

    @cached_property
    def _platforms(self) -> list[Platform]:
        own = [found for path in self.platforms for found in read_platforms(path)]
        return [*self.annotation.platforms, *own]

    @cached_property
    def _gene_names(self) -> list[str]:
        return genes_of(self._matrix(), self.annotation.identifiers, self._platforms).genes

    def _genes(self, matrix: Callable[[], Matrix]) -> GeneNames:
        identifiers, known = self.annotation.identifiers, self.module_genes
        if known is None:
            others = (other._gene_names for other in self.others if other.name != self.name)
            return genes_of(matrix(), identifiers, self._platforms, others)

        def like_the_modules() -> GeneNames:
            named = genes_of(matrix(), identifiers, self._platforms, [known])
            return replace(named, genes=spelled_as_in(known, named.genes))

        return remembered(("genes", self._state, _names(known)), like_the_modules)

    def _clinical(self, matrix: Matrix, samples: pd.Index) -> pd.DataFrame | None:
        if isinstance(self.item, Cohort) and self.item.clinical is not None:
            clinical: pd.DataFrame | None = self.item.clinical.reindex(self.item.samples).set_axis(
                samples
            )
        else:
            clinical = (
                None if matrix.clinical is None else with_types(matrix.clinical.set_axis(samples))
            )
        for tables in filter(None, (self.companions, self.tables)):
            clinical, matched = join_tables(samples, clinical, tables, self.name)
            example = "" if matched else f" Its samples are {examples(matrix.samples)}"
            note(f"{self.name}: {matched:,} of {len(samples):,} samples match a table.{example}")
        return clinical


def _names(index: pd.Index) -> tuple[str, ...]:
    return tuple(index.tolist())
