"""Samples by a column of their table: a module's scores, and how alike the samples are."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from scipy.cluster.hierarchy import leaves_list, linkage
from threadpoolctl import threadpool_limits

import genebraid
from genebraid.core.cohort import Cohort
from genebraid.core.errors import InputError
from genebraid.io.text import is_path
from genebraid.plot.colours import INK, LOW, UNKNOWN
from genebraid.plot.lettering import text_style, text_width
from genebraid.plot.sheet import COLUMN, Sheet, scaled
from genebraid.plot.source import Drawable, Findings, one_of
from genebraid.plot.tracks import dendrogram, levels_of, track
from genebraid.prepare.normalise import normalise
from genebraid.prepare.one_per_patient import patients_of
from genebraid.steps.score import Scores

MOST_GROUPS = 24
VARIABLE_GENES = 2000


def scores(
    source: Drawable,
    module: str | None = None,
    by: str | None = None,
    cohort: str | None = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """A module's expression values in each level of the sample table's column `by`.

    Lines join the samples of a patient. By default `by` is the column that explains most.
    """
    findings = Findings(source)
    result = findings.need(Scores, "score")
    cohort = one_of(result.cohorts, cohort, "cohort")
    mevs = result[cohort].dropna(axis=1, how="all")
    module = one_of(mevs.columns, module, "scored module")
    mev = mevs[module].dropna()
    clinical = findings.clinical(cohort).reindex(mev.index)
    if clinical.columns.empty:
        raise InputError(f"{cohort} has no sample table. Give `score` one with --samples.")
    by = one_of(clinical.columns if by else _telling(clinical, mev), by, "column of groups")
    if not 0 < len(levels := levels_of(clinical[by])) <= MOST_GROUPS:
        raise InputError(f"{by} has {len(levels):,} values, and 1 to {MOST_GROUPS} can be drawn.")
    table = pd.DataFrame({"patient": patients_of(clinical), "group": clinical[by], "mev": mev})
    table = table.dropna(subset="group")
    place = pd.Index(list(levels)).get_indexer(pd.Index(table["group"]))
    x = place + np.random.default_rng(0).uniform(-0.2, 0.2, len(table))

    sheet = Sheet(2.9, 1.8, ax)
    axes = scaled(sheet.ax, by, "Module expression value")
    in_several = table.groupby("patient")["group"].transform("nunique") > 1
    points = table.assign(x=x)[in_several].sort_values("x").groupby("patient")[["x", "mev"]]
    joined = [own.to_numpy() for _, own in points]
    axes.add_collection(LineCollection(joined, colors=UNKNOWN, linewidths=0.4, zorder=0))
    colour, title = findings.key([module])[["colour", "title"]].iloc[0]
    size = np.clip(900 / len(table), 2, 12)
    axes.scatter(x, table["mev"], size, colour, alpha=0.7, linewidths=0)
    groups = [table["mev"][place == position] for position in range(len(levels))]
    lines = {"color": INK, "linewidth": 0.6}
    axes.boxplot(
        groups, positions=range(len(levels)), widths=0.55, showfliers=False, showcaps=False,
        manage_ticks=False, boxprops=lines, whiskerprops=lines, medianprops={"color": INK},
    )  # fmt: skip
    names = [f"{name} ({len(own):,})" for name, own in zip(levels.values(), groups, strict=True)]
    slanted = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
    crowded = (text_width(names) + 0.05) * len(names) > sheet.width
    axes.set_xticks(range(len(names)), names, **text_style(**slanted if crowded else {}))
    axes.set_xlim(-0.6, len(names) - 0.4)
    note = "Boxes span the quartiles; samples are counted in brackets."
    note += f" Lines join the samples of {len(joined):,} patients." if joined else ""
    return sheet.finish(f"{title} in {cohort}", table.reset_index(), note, width=COLUMN)


def samples(
    source: Drawable | Cohort | pd.DataFrame,
    colour: str | None = None,
    cohort: str | None = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """The samples' first two principal components, over their tree, coloured by a column.

    Expression (a file, table or `Cohort`) is drawn from its 2,000 most variable genes, and the
    result of `score` from the modules. The tree is by Euclidean distance and average linkage. By
    default `colour` is the column that explains most of the first component.
    """
    cohort, values, clinical, what = _profiles(source, cohort)
    if len(values) < 3 or values.shape[1] < 2:
        raise InputError(f"{cohort}: at least 3 samples and 2 {what} are needed to draw them.")
    centred = (values - values.mean()).fillna(0).to_numpy(float)
    # Threads would wait longer than they work, and could change the last digits.
    with threadpool_limits(1):
        vectors, lengths, _ = np.linalg.svd(centred, full_matrices=False)
    places = vectors[:, :2] * lengths[:2]
    # A component's sign is arbitrary, so its longer tail is put on the positive side.
    places *= np.where((places**3).sum(axis=0) < 0, -1, 1)
    table = pd.DataFrame(places, values.index, ["PC1", "PC2"])
    tree = linkage(centred, "average")
    order = leaves_list(tree)

    sheet = Sheet(2.9, 2.2, ax)
    shares = lengths**2 / ((lengths**2).sum() or 1)
    axes = scaled(sheet.ax, f"PC1 ({shares[0]:.0%})", f"PC2 ({shares[1]:.0%})")
    dendrogram(sheet.panel(0, sheet.height + 0.42, sheet.width, 0.5), tree, order)
    clinical = clinical.reindex(values.index)
    size = np.clip(2500 / len(table), 3, 20)
    if colour := colour or next(iter(_telling(clinical, table["PC1"])), None):
        shown = track(clinical[one_of(clinical.columns, colour, "column")], missing=UNKNOWN)
        axes.scatter(places[:, 0], places[:, 1], size, shown.cells, linewidths=0, clip_on=False)
        sheet.cells(0, sheet.height + 0.93, sheet.width, 0.1, shown.cells[None, order])
        sheet.key(shown.key, shown.name)
        table = table.assign(colour=clinical[colour])
    else:
        axes.scatter(places[:, 0], places[:, 1], size, LOW, linewidths=0)
    note = f"From {values.shape[1]:,} {what}. Below, the samples by average linkage."
    return sheet.finish(
        f"{len(table):,} samples of {cohort}", table.reset_index(), note, width=COLUMN
    )


def _profiles(
    source: Drawable | Cohort | pd.DataFrame, cohort: str | None
) -> tuple[str, pd.DataFrame, pd.DataFrame, str]:
    """The cohort's name, samples x features, its sample table, and what the features are."""
    if isinstance(source, pd.DataFrame) or (is_path(source) and Path(source).is_file()):
        source = genebraid.read_cohort(source)
    if isinstance(source, Cohort):
        prepared = normalise(source, "auto")
        values = prepared.to_frame()
        values = values.loc[values.var(axis=1).nlargest(VARIABLE_GENES).index].T
        return source.name, values, Findings([source]).clinical(source.name), "variable genes"
    findings = Findings(source)
    result = findings.need(Scores, "score")
    cohort = one_of(result.cohorts, cohort, "cohort")
    mevs = result[cohort].dropna(how="all").dropna(axis=1, how="all")
    return cohort, mevs / mevs.std(), findings.clinical(cohort), "modules"


def _telling(clinical: pd.DataFrame, values: pd.Series) -> list[str]:
    """The columns that make a few groups, by how much of `values` they explain beyond chance."""
    explained = {}
    for name, column in clinical.items():
        known = values[column.notna()]
        if 1 < (levels := column.nunique()) <= min(MOST_GROUPS, len(known) / 2):
            between = (known.groupby(column).transform("mean") - known.mean()).pow(2).sum()
            explained[str(name)] = between - (levels - 1) * values.var()
    return sorted(explained, key=lambda name: -explained[name])
