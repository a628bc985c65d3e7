"""Figures with a column for each sample."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from genebraid.plot.colours import INK, UNKNOWN, Scale
from genebraid.plot.heatmaps import MOST_MODULES, module_strip, paint
from genebraid.plot.lettering import probability, shortened
from genebraid.plot.sheet import LINE, Sheet, scaled, strokes
from genebraid.plot.source import Drawable, Findings, one_of
from genebraid.plot.tracks import MOST_LEVELS, Track, dendrogram, track
from genebraid.steps.mutations import Mutations
from genebraid.steps.stratify import Strata

WIDTH = 4.2
MOST_TRACKS = 6
MEV = Scale.around_zero("MEV, in SD", 2.5)


def mev_heatmap(
    source: Drawable,
    cohort: str | None = None,
    *,
    tracks: list[str] | None = None,
    ax: Axes | None = None,
) -> Figure:
    """Samples clustered on module expression values, under their clinical `tracks`.

    By default the tracks are the clinical columns that differ most between the strata.
    """
    findings = Findings(source)
    strata = findings.need(Strata, "stratify", cohort)
    mevs = strata.mevs.iloc[:, :MOST_MODULES]
    key = findings.key(mevs.columns)
    stratum = strata.table["stratum"]
    shown = [track(stratum), *_tracks(strata.clinical, tracks, stratum)]
    sheet = Sheet(WIDTH, max(LINE * len(key), 0.6), ax)
    top = -LINE * len(shown) - 0.04
    dendrogram(
        sheet.panel(0, top - 0.5, WIDTH, 0.47), strata.sample_tree.to_numpy(), np.arange(len(mevs))
    )
    paint(sheet, ((mevs - mevs.mean()) / mevs.std()).T, MEV)
    module_strip(sheet, key)
    _draw_tracks(sheet, top, shown)
    sheet.finish(
        f"Module expression in {strata.cohort} ({len(mevs):,} samples)",
        strata.table[["stratum"]].join(mevs).reset_index(),
    )
    return sheet.figure


def ranked_mev(
    source: Drawable,
    module: str | None = None,
    cohort: str | None = None,
    *,
    genes: int = 8,
    tracks: list[str] | None = None,
    ax: Axes | None = None,
) -> Figure:
    """Samples ranked by a module, over their mutations (Care et al. 2019, figure 6c).

    The `genes` that go most with the module are shown. `module` is by default the one with the
    strongest association, and `tracks` the clinical columns that change most along the ranking.
    """
    findings = Findings(source)
    result = findings.need(Mutations, "mutations", cohort)
    tests = result.table.dropna(subset="z")
    module = one_of(tests["module"].unique(), module, "tested module")
    tests = tests[tests["module"] == module].head(genes).sort_values("z", ascending=False)
    ranked = result.ranked(module)
    quarter = pd.Series(np.arange(len(ranked)) * 4 // len(ranked), ranked.index)
    clinical = None if result.clinical is None else result.clinical.reindex(ranked.index)
    shown = _tracks(clinical, tracks, quarter)[: None if tracks else 3]
    sheet = Sheet(WIDTH, 0.17 * len(tests), ax)
    colour, title = findings.key([module])[["colour", "title"]].iloc[0]
    above = scaled(sheet.panel(0, -0.95, WIDTH, 0.85), y="MEV")
    above.stairs(ranked["mev"], fill=True, color=colour, linewidth=0)
    status = result.status.loc[ranked.index, tests["gene"]].to_numpy(float).T
    sheet.ax.barh(np.arange(len(tests)), len(ranked), 0.8, color="#f1f3f5")
    thickness = max(0.3, 72 * WIDTH / len(ranked))
    for marked, ink in ((status == 1, INK), (np.isnan(status), UNKNOWN)):
        row, sample = np.nonzero(marked)
        lines = strokes(np.c_[sample + 0.5, row - 0.4], np.c_[sample + 0.5, row + 0.4])
        sheet.ax.add_collection(LineCollection([lines], colors=ink, linewidths=thickness))
    for axes in (above, sheet.ax):
        axes.set_xlim(0, len(ranked))
    sheet.rows(shortened(tests["gene"], 30))
    sheet.tabulate("z", [f"{z:.1f}" for z in tests["z"]])
    sheet.tabulate("FDR", [probability(fdr) for fdr in tests["fdr"]])
    _draw_tracks(sheet, sheet.height + 0.04, shown)
    note = f"{len(ranked):,} samples; a dark line is a mutation."
    sheet.finish(
        f"{result.cohort} ranked by {title}", ranked[["mev", *tests["gene"]]].reset_index(), note
    )
    return sheet.figure


def _tracks(
    clinical: pd.DataFrame | None, wanted: list[str] | None, groups: pd.Series
) -> list[Track]:
    clinical = pd.DataFrame() if clinical is None else clinical.mask(clinical.eq(""))
    if wanted is not None:
        return [
            track(clinical[one_of(clinical.columns, name, "clinical column")]) for name in wanted
        ]
    telling = {
        name: _dependence(values, groups)
        for name, values in clinical.items()
        if values.nunique() > 1 and (values.dtype.kind == "f" or values.nunique() <= MOST_LEVELS)
    }
    best = sorted(telling, key=lambda name: -telling[name])[:MOST_TRACKS]
    return [track(clinical[name]) for name in best]


def _dependence(values: pd.Series, groups: pd.Series) -> float:
    """Chi-squared above its expectation. It only chooses which tracks to draw."""
    if values.nunique() > MOST_LEVELS:
        values = (values > values.median()).where(values.notna())
    rows, columns = values.factorize()[0], groups.factorize()[0]
    counts = np.zeros((rows.max() + 1, columns.max() + 1))
    np.add.at(counts, (rows[rows >= 0], columns[rows >= 0]), 1)
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum() + 1e-9
    return float(((counts - expected) ** 2 / expected).sum() - np.prod(np.array(counts.shape) - 1))


def _draw_tracks(sheet: Sheet, top: float, tracks: list[Track]) -> None:
    for row, (name, cells, key) in enumerate(tracks):
        sheet.cells(0, top + row * LINE, WIDTH, 0.84 * LINE, cells[None])
        sheet.text(-0.05, top + (row + 0.42) * LINE, name, ha="right")
        sheet.key(key, name)
