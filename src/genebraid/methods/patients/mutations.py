"""Modules against mutations (Care et al. 2019): Spearman's correlation of MEV with status."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd

from genebraid.core.cohort import Cohort
from genebraid.core.errors import InputError, NothingToDoError, examples
from genebraid.core.modules import Modules
from genebraid.core.names import positions
from genebraid.core.stored import Fields
from genebraid.io.clinical import match_through
from genebraid.io.mutations import MutationCalls
from genebraid.methods.patients.association import spearman
from genebraid.methods.patients.scores import module_expression
from genebraid.prepare.adjust import held_constant
from genebraid.prepare.covariates import clinical_columns
from genebraid.prepare.one_per_patient import NORMAL_TISSUE, reasons_to_leave_out
from genebraid.prepare.samples import match_samples
from genebraid.runtime.console import note
from genebraid.stats.fdr import benjamini_hochberg

TESTED = "tested"
NOT_PROFILED = "not profiled"
FEWEST_SAMPLES = 10
FEWEST_CARRIERS = 3
FEWEST_GENES_FOR_BURDEN = 100
_SAMPLES_PER_KNOT = 20
_BURDEN_KNOTS = (0.85, 0.5, 0.95, 0.7)  # quantiles, the most needed first


@dataclass(frozen=True)
class Split:
    """A gene cut into parts: a new one starts at each of `cuts`."""

    gene: str
    cuts: tuple[int, ...]
    along: str

    @classmethod
    def parse(cls, text: str) -> Self:
        parts = re.fullmatch(r"([^:]+):(p\.)?(\d+(?:,\d+)*)", text.replace(" ", ""))
        if parts is None:
            raise InputError(
                f"--split {text}: give a gene and where each later part starts, in the genome "
                "(GATA3:8111000,8115000) or in the protein (GATA3:p.350)."
            )
        cuts = tuple(sorted({int(cut) for cut in parts[3].split(",")}))
        return cls(parts[1], cuts, "residue" if parts[2] else "position")


def associate_mutations(
    modules: Modules,
    cohort: Cohort,
    calls: MutationCalls,
    *,
    min_frequency: float = 0.05,
    genes: Sequence[str] = (),
    splits: Sequence[Split] = (),
    burden_column: str | None = None,
) -> Fields:
    """Test every module against the often mutated genes, `genes`, and the parts of `splits`."""
    entry = entries_of(cohort.samples, cohort.clinical, calls)
    fate = _fates(cohort, entry, calls)
    entry = entry.loc[cohort.samples[fate == TESTED]].rename_axis("sample")
    mevs = module_expression(modules, cohort).loc[entry.index]
    status, regions = _status(calls, entry, min_frequency, genes, splits)
    burden = _burden(calls, entry, cohort, burden_column)
    counts = pd.DataFrame({"mutated": status.sum().astype(int), "profiled": status.count()})
    counts = counts.assign(fraction=status.mean(), region=regions.reindex(counts.index).fillna(""))
    held = held_constant(cohort).loc[entry.index].rank()
    against_burden = _tested(spearman(mevs, burden.to_frame(), held))
    unread = pd.Series(cohort.left_out, dtype=str)
    samples = pd.concat([fate, unread[unread == NORMAL_TISSUE]]).sort_index().to_frame("status")
    return {
        "table": _associations(mevs, status, burden, held),
        "genes": counts.rename_axis("gene").reset_index(),
        "burden": against_burden[["module", "rho", "z", "p", "fdr", "samples"]],
        "status": status,
        "mevs": mevs,
        "samples": samples.rename_axis("sample").assign(burden=burden),
        "clinical": None if cohort.clinical is None else cohort.clinical.loc[entry.index],
        "cohort": cohort.name,
    }


def entries_of(samples: pd.Index, clinical: pd.DataFrame | None, calls: MutationCalls) -> pd.Series:
    """Each profiled sample's name in the calls, which may be its barcode or its patient."""
    entry = match_samples(samples, calls.profiled)
    if clinical is None or len(entry) == len(samples):
        return entry
    return max(entry, match_through(clinical, calls.profiled, may_be_patients=True), key=len)


def _fates(cohort: Cohort, entry: pd.Series, calls: MutationCalls) -> pd.Series:
    """For each sample, `TESTED` or why it is left out."""
    profiled = cohort.samples[positions(cohort.samples, entry.index) >= 0]
    reasons = reasons_to_leave_out(profiled, cohort.clinical).replace("", TESTED)
    fate = reasons.reindex(cohort.samples, fill_value=NOT_PROFILED)
    if (tested := (fate == TESTED).sum()) < FEWEST_SAMPLES:
        raise NothingToDoError(
            f"{cohort.name}: {tested} of its samples have mutation calls, and {FEWEST_SAMPLES} are "
            f"needed. Its samples have names such as {examples(list(cohort.samples))}, and "
            f"those with calls such as {examples(list(calls.profiled))}."
        )
    for reason, count in sorted(fate[fate != TESTED].value_counts().items()):
        note(f"{cohort.name}: left out {count:,} of {len(fate):,} samples: {reason}.")
    return fate


def _status(
    calls: MutationCalls,
    entry: pd.Series,
    min_frequency: float,
    genes: Sequence[str],
    splits: Sequence[Split],
) -> tuple[pd.DataFrame, pd.Series]:
    """Samples x tested genes of 0, 1 or NaN, and the region that each part of a gene covers."""
    mutated, unknown = (_samples_by_gene(pairs, entry) for pairs in (calls.variants, calls.unknown))
    profiled = len(entry) - unknown.reindex(mutated.index, fill_value=0)
    asked = {_spelled(gene, calls) for gene in [*genes, *(split.gene for split in splits)]}
    chosen = sorted({*mutated.index[mutated / profiled >= min_frequency], *asked})
    status = _indicators(calls.variants, entry, chosen)
    status = status.mask(_indicators(calls.unknown, entry, chosen) == 1)
    regions: dict[str, str] = {}
    for split in splits:
        parts, covered = _parts(calls, replace(split, gene=_spelled(split.gene, calls)), entry)
        if parts.columns[0] in status:
            raise InputError(f"--split names {split.gene} twice. List all its cuts in one.")
        status = status.join(parts)
        regions |= dict(zip(parts.columns, covered, strict=True))
    testable = np.minimum(status.sum(), (status == 0).sum()) >= FEWEST_CARRIERS
    if len(rare := status.columns[~testable].intersection([*asked, *regions])):
        note(f"Not tested, for under {FEWEST_CARRIERS} mutated or wild-type: {', '.join(rare)}.")
    if not testable.any():
        note(
            f"No gene is mutated in {min_frequency:.0%} of samples, with at least "
            f"{FEWEST_CARRIERS} mutated and {FEWEST_CARRIERS} wild type. Lower --min-frequency."
        )
    commonest = status.loc[:, testable].sum().sort_values(ascending=False, kind="stable")
    return status[commonest.index], pd.Series(regions).astype(str)


def _samples_by_gene(pairs: pd.DataFrame, entry: pd.Series) -> pd.Series:
    """How many of the samples in `entry` each gene is paired with, if any."""
    sample, (gene, genes) = positions(pairs["sample"], pd.Index(entry)), pairs["gene"].factorize()
    distinct = pd.unique((gene * len(entry) + sample)[sample >= 0])
    counts = pd.Series(np.bincount(distinct // len(entry), minlength=len(genes)), genes)
    return counts[counts > 0]


def _spelled(gene: str, calls: MutationCalls) -> str:
    known = {name.upper(): name for name in calls.variants["gene"].unique()}
    if gene.upper() not in known:
        raise InputError(f"The mutation calls have no non-silent variant in a gene named {gene!r}.")
    return str(known[gene.upper()])


def _indicators(pairs: pd.DataFrame, entry: pd.Series, genes: Sequence[str]) -> pd.DataFrame:
    """Samples x `genes`, with 1 for each of `pairs`."""
    names, columns = pd.Index(entry.unique()), pd.Index(genes, dtype=str)
    # The last row and column take the pairs of other samples and genes.
    marks = np.zeros((len(names) + 1, len(columns) + 1))
    marks[positions(pairs["sample"], names), positions(pairs["gene"], columns)] = 1
    return pd.DataFrame(marks[positions(entry, names), :-1], entry.index, columns)


def _parts(calls: MutationCalls, split: Split, entry: pd.Series) -> tuple[pd.DataFrame, list[str]]:
    """The status of GENE_pos1, GENE_pos2, ..., and the range of the variants in each."""
    variants = calls.in_gene(split.gene)
    placed = variants.dropna(subset=split.along)
    place = placed[split.along].astype(int)
    builds = sorted({_build(name) for name in placed["build"]} - {""})
    if placed.empty or (split.along == "position" and len(builds) > 1):
        cause = "mix genome builds" if len(placed) else f"give no {split.along} for it"
        raise InputError(
            f"--split {split.gene}: the calls {cause}. Splitting takes a MAF with Start_Position "
            "in one build, or with HGVSp_Short for GENE:p.RESIDUE."
        )
    unit = "residues" if split.along == "residue" else " ".join([*builds, "positions"])
    names, ranges = [f"{split.gene}_pos{n + 1}" for n in range(len(split.cuts) + 1)], []
    for start, end in pairwise([0, *split.cuts, np.inf]):
        # Coordinates of another genome build fall outside the gene, and so end here.
        if (inside := place[(start <= place) & (place < end)]).empty:
            raise InputError(
                f"--split {split.gene}: no variant lies between {start} and {end}. The gene's "
                f"variants span {unit} {place.min()} to {place.max()}: cut within those."
            )
        ranges.append(f"{unit} {inside.min()}-{inside.max()}")
    part = np.array(names)[np.searchsorted(split.cuts, place, side="right")]
    status = _indicators(placed.assign(gene=part), entry, names)
    unplaced = entry.isin(variants.loc[variants[split.along].isna(), "sample"])
    return status.mask((status == 0) & unplaced.to_numpy()[:, None]), ranges


def _build(name: str) -> str:
    number = re.sub(r"\D", "", name.split(".")[0])
    return {"18": "NCBI36", "36": "NCBI36", "19": "GRCh37", "37": "GRCh37", "38": "GRCh38"}.get(
        number, name
    )


def _burden(
    calls: MutationCalls, entry: pd.Series, cohort: Cohort, column: str | None
) -> pd.Series:
    """Each sample's number of non-silent variants, or the clinical column that stands for it."""
    if column is not None:
        if cohort.clinical is None:
            raise InputError(f"--burden {column} names a clinical column: give --clinical too.")
        stated = clinical_columns(cohort.clinical, [column], cohort.name).iloc[:, 0]
        if not pd.api.types.is_numeric_dtype(stated) or (stated < 0).any():
            raise InputError(f"{cohort.name}: --burden {column} must hold numbers from 0 up.")
        return stated.loc[entry.index].astype(float)
    if (genes := calls.variants["gene"].nunique()) < FEWEST_GENES_FOR_BURDEN:
        note(
            f"{cohort.name}: calls in {genes} genes do not show mutation burden, so nothing is "
            "adjusted for it. Give all variants, or name a clinical column with --burden."
        )
        return pd.Series(np.nan, entry.index)
    return entry.map(calls.variants["sample"].value_counts()).astype(float).fillna(0)


def burden_curve(burden: pd.Series) -> pd.DataFrame:
    """Covariates that let MEV and status follow burden along a bent line.

    Hypermutated tumours are a class apart, so that a straight line through ranks, as in the
    plain partial correlation, leaves much of their effect in.
    """
    level = pd.Series(np.log1p(burden))
    knots = level.quantile(list(_BURDEN_KNOTS[: len(level) // _SAMPLES_PER_KNOT]))
    return pd.concat([level, *((level - knot).clip(lower=0) for knot in knots)], axis=1)


def _associations(
    mevs: pd.DataFrame, status: pd.DataFrame, burden: pd.Series, held: pd.DataFrame
) -> pd.DataFrame:
    known = burden.notna()
    plain = _tested(spearman(mevs, status, held)).rename(columns={"variable": "gene"})
    both = pd.concat([burden_curve(burden[known]), held[known]], axis=1)
    adjusted = _tested(spearman(mevs[known], status[known], both))
    statistics = ["rho", "z", "p", "fdr"]
    plain["mutated"] = (
        (mevs.notna().to_numpy(float).T @ (status == 1).to_numpy(float)).astype(int).ravel()
    )
    table = plain[["module", "gene", *statistics, "mutated", "samples"]].join(
        adjusted[statistics].add_suffix("_adjusted")
    )
    return table.sort_values("z", key=lambda z: -z.abs(), kind="stable", ignore_index=True)


def _tested(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(fdr=benjamini_hochberg(table["p"].to_numpy()))
