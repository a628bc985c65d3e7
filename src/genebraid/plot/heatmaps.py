"""Figures that are a grid of something by modules."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import pdist

from genebraid.core.arrays import Integers
from genebraid.core.errors import InputError
from genebraid.core.modules import Modules
from genebraid.core.stored import FDR
from genebraid.methods.annotate.enrichment import COMPARED_P
from genebraid.plot.colours import INK, NO_VALUE, Scale
from genebraid.plot.lettering import shortened, ticks
from genebraid.plot.pixels import Cells
from genebraid.plot.sheet import COLUMN, LINE, Sheet
from genebraid.plot.source import Drawable, Findings, one_of
from genebraid.steps.compare import Comparison
from genebraid.steps.enrich import Enrichment
from genebraid.steps.mutations import Mutations
from genebraid.steps.score import Scores
from genebraid.steps.traits import Traits

MOST_MODULES = 80
# As many as fit in a journal's column.
COLUMN_TRAITS = 12
MUTATED_GENES = 50
STRIP = 0.07
SIGNIFICANT_Z = 1.96


def enrichment(source: Drawable, *, sets: int = 60, ax: Axes | None = None) -> Figure:
    """The z of the modules' leading gene sets in every module (Care et al. 2019, figure 3a).

    At most `sets` are shown: each module's best, then its second best, and so on.
    """
    findings = Findings(source)
    result = findings.need(Enrichment, "enrich")
    z = result.z_scores.iloc[:, :MOST_MODULES]
    if z.empty:
        raise InputError("No gene set is enriched in any module, so there is nothing to draw.")
    leading = result.summary[result.summary["module"].isin(z.columns)]
    turn = leading.groupby("module").cumcount().sort_values(kind="stable").index
    wanted = pd.MultiIndex.from_frame(leading.loc[turn, list(z.index.names)]).unique()
    z = z.loc[wanted[wanted.isin(z.index)][:sets]]
    z = _diagonal(z.iloc[:, _clustered(z.T.clip(-10, 10))])
    z.index = z.index.get_level_values("term")
    return _grid("Gene set enrichment", z, Scale.around_zero("z", 10), findings, ax)


def module_correlation(source: Drawable, *, ax: Axes | None = None) -> Figure:
    """The median Spearman correlation of the modules' expression values over cohorts."""
    findings = Findings(source)
    table = findings.need(Scores, "score").correlation
    if table is None or table.empty:
        raise InputError("No cohort has enough scored samples to correlate the modules.")
    table = table.iloc[:MOST_MODULES, :MOST_MODULES]
    order = _clustered(table)
    scale = Scale.around_zero("Spearman correlation", 1)
    return _grid("Module correlation", table.iloc[order, order], scale, findings, ax, square=True)


def module_overlap(source: Drawable, by: str = "genes", *, ax: Axes | None = None) -> Figure:
    """How the modules match another result's, by "genes" or "sets" (Care et al. 2019, figure 3c).

    Without `compare`, the genes that the modules share with each other (Yu et al. 2017, figure 2b).
    """
    findings = Findings(source)
    if (comparison := findings.get(Comparison)) is None:
        return _shared_genes(findings, ax)
    tables = {"genes": comparison.genes, "sets": comparison.sets}
    pairs = tables[one_of(tables, by, "kind of overlap")]
    if pairs is None or (pairs := pairs[pairs["p"] < COMPARED_P]).empty:
        raise InputError(f"No two modules overlap by {by} at p < {COMPARED_P}.")
    strength = -pairs.pivot(index="other", columns="module", values="log10_p").fillna(0)
    order = [name for name in comparison.matches["module"] if name in strength][:MOST_MODULES]
    strength = _diagonal(strength.loc[strength[order].any(axis=1), order])
    labels = comparison.matches.set_index("other")["other_label"].to_dict()
    strength.index = pd.Index(ticks(strength.index, [labels.get(n, "") for n in strength.index]))
    title = f"Overlap by {by} with the modules of {comparison.other} (rows)"
    return _grid(title, strength, Scale("\N{MINUS SIGN}log10 p", 0, 50, "Blues"), findings, ax)


def mutations(
    source: Drawable, cohort: str | None = None, *, adjusted: bool = False, ax: Axes | None = None
) -> Figure:
    """Modules against the 50 most often mutated genes (Care et al. 2019, figure 6a).

    As there, only genes that go with some module at p < 0.05 are shown, if any do.
    `adjusted` holds mutation burden constant.
    """
    findings = Findings(source)
    result = findings.need(Mutations, "mutations", cohort)
    if result.table["z"].isna().all():
        raise InputError(f"{result.cohort}: no gene is mutated often enough to be tested.")
    fraction = result.genes.set_index("gene")["fraction"].head(MUTATED_GENES)
    z = result.table.pivot(index="gene", columns="module", values="z_adjusted" if adjusted else "z")
    z = z.reindex(index=fraction.index, columns=result.mevs.columns[:MOST_MODULES])
    z = z.dropna(axis=1, how="all")
    if (associated := (z > SIGNIFICANT_Z).any(axis=1)).any():
        z = z[associated]
    z = z.iloc[_clustered(z), _clustered(z.T)]
    z.index = pd.Index([f"{gene} ({fraction[gene]:.0%})" for gene in z.index])
    title = f"Mutations in {result.cohort}" + (", burden held constant" if adjusted else "")
    return _grid(title, z, Scale.around_zero("z (red: higher if mutated)", 8), findings, ax)


def traits(
    source: Drawable,
    *,
    modules: int | Sequence[str] = 30,
    traits: int | Sequence[str] = COLUMN_TRAITS,
    ax: Axes | None = None,
) -> Axes:
    """The correlation of modules with traits, pooled over cohorts; a dot marks FDR < 0.05.

    `modules` and `traits` are names, or how many of the most strongly associated to show. Each
    level of a trait is a column, and counts as one.
    """
    findings = Findings(source)
    tests = findings.need(Traits, "traits").table.dropna(subset="rho")
    if tests.empty:
        raise InputError("No trait could be tested, so there is nothing to draw.")
    tests = tests.assign(column=(tests["trait"] + ": " + tests["level"]).str.removesuffix(": "))
    for name, ranked, wanted in (("trait", "column", traits), ("module", "module", modules)):
        if isinstance(wanted, int):
            tests = tests[tests[ranked].isin(tests[ranked].unique()[: max(wanted, 1)])]
        else:
            names = [wanted] if isinstance(wanted, str) else wanted
            tests = tests[tests[name].isin([one_of(tests[name].unique(), n, name) for n in names])]
    columns = tests.sort_values(["trait", "level"])["column"].unique()
    rho, fdr = (
        tests.pivot(index="module", columns="column", values=v)[columns] for v in ("rho", "fdr")
    )
    rho = rho.iloc[_clustered(rho)]
    narrow = len(columns) <= COLUMN_TRAITS
    sheet = Sheet(LINE * len(columns), max(LINE * len(rho), 0.5), ax)
    paint(sheet, rho, Scale.around_zero("Correlation", 1))
    row, column = np.nonzero((fdr.loc[rho.index] < FDR).to_numpy())
    inks = np.where(rho.abs().to_numpy()[row, column] > 0.55, "white", INK)
    sheet.ax.scatter(column, row, 2, inks, linewidths=0, clip_on=False)
    module_strip(sheet, findings.key(rho.index, length=28 if narrow else 44))
    sheet.columns(shortened(columns, 60))
    note = f"A dot marks FDR < {FDR}. A level is compared with the other samples."
    data = tests.drop(columns="column")
    return sheet.finish("Modules and traits", data, note, width=COLUMN if narrow else None)


def _shared_genes(findings: Findings, ax: Axes | None) -> Figure:
    modules = findings.need(Modules, "modules")
    one_of(modules.names, None, "module")
    names = modules.names[:MOST_MODULES]
    genes = [set(modules[name]) for name in names]
    shares = [[100 * len(row & column) / len(row) for column in genes] for row in genes]
    scale = Scale("% of the row's genes", 0, 100, "Blues")
    table = pd.DataFrame(shares, names, names)
    return _grid("Genes shared by modules", table, scale, findings, ax, square=True)


def _clustered(table: pd.DataFrame) -> Integers:
    """An order in which like rows are together: Pearson and average linkage, as in Care et al."""
    if len(table) < 3:
        return np.arange(len(table))
    distance = np.nan_to_num(pdist(table.fillna(0).to_numpy(), "correlation"), nan=1).clip(min=0)
    return leaves_list(linkage(distance, "average", optimal_ordering=True))


def _diagonal(table: pd.DataFrame) -> pd.DataFrame:
    """Rows in the order of the columns in which they peak."""
    values = table.fillna(0).to_numpy()
    return table.iloc[np.lexsort((-values.max(axis=1), values.argmax(axis=1)))]


def _grid(
    title: str,
    table: pd.DataFrame,
    scale: Scale,
    findings: Findings,
    ax: Axes | None,
    *,
    square: bool = False,
) -> Figure:
    """`table`, whose columns are modules; in a `square` one, the rows are the same modules."""
    key = findings.key(table.columns)
    step = float(np.clip(3 / len(key), LINE, 0.3))
    sheet = Sheet(step * len(key), (step if square else LINE) * len(table), ax)
    paint(sheet, table, scale)
    module_strip(sheet, key, below=True)
    sheet.columns(shortened(key.index) if square else list(key["tick"]), STRIP + 0.06)
    if square:
        module_strip(sheet, key)
    else:
        sheet.rows(shortened(table.index, 60))
    sheet.finish(title, table.reset_index(names="row"))
    return sheet.figure


def paint(sheet: Sheet, table: pd.DataFrame, scale: Scale) -> None:
    """Fill the panel with `table`, and add its key."""
    cells = Cells(sheet.ax, origin="upper", interpolation="nearest")
    cells.set_data(np.round(255 * scale(table)).astype(np.uint8))
    cells.set_extent(cells.get_extent())
    sheet.ax.add_image(cells)
    sheet.ax.set_aspect("auto")
    sheet.key(scale)
    if table.isna().any(axis=None):
        sheet.key({"no value": NO_VALUE})


def module_strip(sheet: Sheet, key: pd.DataFrame, *, below: bool = False) -> None:
    """The modules' colours under the columns; or their colours and names beside the rows."""
    strip = to_rgba_array(list(key["colour"]))
    if below:
        sheet.cells(0, sheet.height + 0.02, sheet.width, STRIP, strip[None])
    else:
        sheet.cells(-STRIP - 0.02, 0, STRIP, sheet.height, strip[:, None])
        sheet.rows(list(key["tick"]), STRIP + 0.06)
