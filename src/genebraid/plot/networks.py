"""The map of the modules, and one module's correlations or interactions."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection, LineCollection
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure

from genebraid.core.arrays import Array, Floats
from genebraid.core.errors import InputError
from genebraid.core.modules import Modules
from genebraid.plot.atlas import Atlas
from genebraid.plot.colours import INK, MUTED, UNKNOWN
from genebraid.plot.layout import lay_out
from genebraid.plot.lettering import Labeller, shortened, text_width
from genebraid.plot.sheet import COLUMN, Sheet, strokes
from genebraid.plot.source import Drawable, Findings, one_of
from genebraid.steps.interactions import Interactions

WIDTH = 7
EDGES_DRAWN = 6_000
NAMES_TRIED = 150
# Inches. Some viewers would skip a stroke whose length an SVG's digits round to nothing.
DOT_STROKE = 0.0002


def network(
    source: Drawable, colour: str = "module", *, seed: int = 0, ax: Axes | None = None
) -> Figure:
    """The map, with nodes sized by betweenness (Care et al. 2019, figures 2 and 5).

    `colour` is "module", "neighbourhood", "submodule", "hazard_ratio", "expression",
    "dispersion", "stability" or "fold_change", as far as the steps that were run allow.
    """
    return draw_map(Atlas.of_modules(Findings(source), seed), colour, ax)


def draw_map(atlas: Atlas, colour: str, ax: Axes | None = None) -> Figure:
    one_of(atlas.territories["module"], None, "module")
    colouring = atlas.colourings[one_of(atlas.colourings, colour, "colouring")]
    title = "Modules" if colour == "module" else f"Modules, by {colouring.title.lower()}"
    sheet = _territories(atlas, ax, tinted=colour == "module")
    genes = atlas.genes.dropna(subset="x")
    if colouring.scale:
        colours = colouring.scale(genes[colouring.column], shades=33)
        sheet.key(colouring.scale)
    else:
        codes, names = genes[colouring.column].factorize()
        colours = to_rgba_array([colouring.colours.get(n, UNKNOWN) for n in names])[codes]
    drawn = genes[list(dict.fromkeys(["gene", "module", colouring.column, "x", "y"]))]
    axes = sheet.finish(title, drawn, colouring.about)
    unit = _unit(axes)
    _dots(axes, genes[["x", "y"]].to_numpy(), 2 * 72 * min(unit, 0.15) * genes["radius"], colours)

    labeller = Labeller(axes)
    for disc in atlas.territories.head(NAMES_TRIED).to_dict("records"):
        name, room = disc["module"] or "No module", 2 * disc["radius"] * unit
        label = shortened([disc["label"]])[0]
        lines = textwrap.wrap(label, int(np.clip(room / 0.042, 12, 22)), break_long_words=False)
        fits = text_width(lines, 5.5) < room + 0.2 and 0.085 * (len(lines) + 1.5) < room
        x, y, text = disc["x"], disc["y"], "\n".join([name, *lines])
        if fits and labeller.over(x, y, text, size=5.5 + (room > 0.7)):
            continue
        if room > 0.25 or not labeller.beside(x, y, name, room / 2, size=5.5):
            labeller.over(x, y, name, size=5.5)
    return sheet.figure


def interaction_network(
    source: Drawable, module: str | None = None, *, seed: int = 0, ax: Axes | None = None
) -> Figure:
    """A module's functional interactions, by sub-module (Yu et al. 2017, figure 4).

    `module` is by default the first that has any.
    """
    findings = Findings(source)
    interactions = findings.need(Interactions, "interactions")
    module = one_of(interactions.edges["module"].unique(), module, "module with interactions")
    atlas = Atlas.of_interactions(interactions, module, seed)
    title = f"Interactions of {findings.key([module])['title'].iloc[0]}"
    sheet = _territories(atlas, ax, tinted=True)
    axes = sheet.finish(
        title,
        interactions.edges.query("module == @module"),
        "\N{BLACK CIRCLE} module gene, \N{BLACK DIAMOND} linker. "
        "Those with many partners are in bold.",
    )
    unit = _unit(axes)
    for linker, marker, shrink in ((False, "o", 1), (True, "D", 0.8)):
        genes = atlas.genes[atlas.genes["linker"] == linker]
        sizes = (2 * 72 * shrink * min(unit, 0.3) * genes["radius"]) ** 2
        colours = genes["submodule"].map(atlas.colourings["submodule"].colours).fillna(UNKNOWN)
        axes.scatter(genes["x"], genes["y"], sizes, list(colours), marker=marker, ec="w", lw=0.3)

    labeller = Labeller(axes)
    for disc in atlas.territories.to_dict("records"):
        gap = (disc["radius"] + 0.7) * unit
        labeller.beside(disc["x"], disc["y"], disc["module"], gap, color=MUTED)
    genes = atlas.genes.sort_values(["hub", "neighbours"], ascending=False)
    for gene in genes.head(max(NAMES_TRIED // 2, genes["hub"].sum())).to_dict("records"):
        style = {"weight": "bold"} if gene["hub"] else {}
        gap = min(unit, 0.3) * gene["radius"]
        labeller.beside(
            gene["x"], gene["y"], gene["gene"], gap, insist=gene["hub"], size=5, **style
        )
    return sheet.figure


def module_network(
    source: Drawable,
    module: str | None = None,
    *,
    genes: int = 30,
    seed: int = 0,
    ax: Axes | None = None,
) -> Axes:
    """A module's hubs, the best-ranked genes linked to them (`genes` in all), and their edges."""
    findings = Findings(source)
    modules = findings.need(Modules, "modules")
    module = one_of(modules.names, module, "module")
    if modules.edges is None:
        raise InputError(
            "These modules have no correlation network; "
            "`interaction_network` draws known interactions."
        )
    members = modules.members[modules.members["module"] == module]
    hubs = modules.summary.set_index("module")["hubs"][module].split(", ")
    shown = members[members["gene"].isin(_grown(hubs, list(members["gene"]), modules.edges, genes))]
    names = pd.Index(shown["gene"])
    edges = modules.edges[modules.edges["source"].isin(names) & modules.edges["target"].isin(names)]
    one, other = (names.get_indexer(pd.Index(edges[end])) for end in ("source", "target"))
    points = lay_out(
        np.zeros(len(names), int), one, other, edges["weight"].to_numpy(), seed=seed
    ).positions

    sheet = Sheet(3.2, 2.7, ax)
    widths = 0.2 + 1.3 * edges["correlation"] ** 2
    sheet.ax.add_collection(
        LineCollection(list(points[np.c_[one, other]]), colors=UNKNOWN, linewidths=widths)
    )
    colour, title = findings.key([module])[["colour", "title"]].iloc[0]
    weight = shown["weight"].abs().to_numpy()
    diameters = (3 + 8 * np.sqrt(weight / (weight.max() or 1))) * min(1, np.sqrt(40 / len(names)))
    sheet.ax.scatter(points[:, 0], points[:, 1], diameters**2, colour, ec="w", lw=0.4, zorder=3)
    sheet.ax.margins(0.1)
    note = (
        f"The hubs (bold) and the best genes linked to them: {len(names):,} of "
        f"{len(members):,}. Size is connectivity and an edge's width its correlation."
    )
    labeller = Labeller(sheet.finish(title, edges, note, width=COLUMN))
    for name, (x, y), diameter in zip(names, points, diameters, strict=True):
        style = {"weight": "bold"} if name in hubs else {}
        labeller.beside(x, y, name, diameter / 144, insist=True, size=5.5, **style)
    return sheet.ax


def _grown(hubs: list[str], ranked: list[str], edges: pd.DataFrame, count: int) -> set[str]:
    """`hubs`, and then each time the first of `ranked` that has an edge to a gene already taken."""
    taken = set(hubs[: max(count, 1)])
    inside = edges.loc[edges["source"].isin(ranked) & edges["target"].isin(ranked)]
    pairs = inside[["source", "target"]].to_numpy().tolist()
    while len(taken) < min(count, len(ranked)):
        linked = {gene for pair in pairs if not taken.isdisjoint(pair) for gene in pair} - taken
        taken.add(next(g for g in ranked if (g in linked if linked else g not in taken)))
    return taken


def _dots(axes: Axes, points: Floats, diameters: pd.Series, colours: Array) -> None:
    """As strokes with round ends, like ones in one path: far less SVG than `scatter` makes."""
    steps = np.round(5 * np.log(diameters.to_numpy()))
    kinds, kind = np.unique(np.c_[steps, colours], axis=0, return_inverse=True)
    ends = points + np.array([DOT_STROKE / _unit(axes), 0])
    paths = [strokes(points[kind == k], ends[kind == k]) for k in range(len(kinds))]
    widths = np.exp(kinds[:, 0] / 5)
    dots = LineCollection(
        paths, colors=kinds[:, 1:], linewidths=widths, capstyle="round", snap=False
    )
    axes.add_collection(dots, autolim=False)


def _unit(axes: Axes) -> float:
    """The inches in a unit of the map."""
    return float(axes.bbox.width / axes.figure.dpi / axes.viewLim.width)


def _territories(atlas: Atlas, ax: Axes | None, *, tinted: bool) -> Sheet:
    """A sheet with the discs and edges drawn."""
    centres = atlas.territories[["x", "y"]].to_numpy()
    radii = atlas.territories["radius"].to_numpy() + 0.7
    low, high = (centres.T - radii).min(axis=1), (centres.T + radii).max(axis=1)
    low, high = low - 0.025 * (high - low), high + 0.025 * (high - low)
    width, height = (high - low) * min(np.array([WIDTH, 6]) / (high - low))
    sheet = Sheet(width, height, ax)
    axes = sheet.ax
    axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="equal")
    tints = to_rgba_array(list(atlas.territories["colour"]) if tinted else MUTED, alpha=0.1)
    axes.add_collection(
        EllipseCollection(
            2 * radii, 2 * radii, 0, units="xy", offsets=centres,
            offset_transform=axes.transData, facecolors=tints, linewidths=0, zorder=0.2,
        ),
        autolim=False,
    )  # fmt: skip

    ends = np.column_stack(atlas.ends)
    ends = ends[(atlas.genes["module"] != "").to_numpy()[ends].all(axis=1)]
    ends = np.random.default_rng(0).permutation(ends)[:EDGES_DRAWN]
    points = atlas.genes[["x", "y"]].to_numpy()
    opacity = float(np.clip(150 / (len(ends) + 1) ** 0.85, 0.02, 0.3))
    paths = [strokes(*points[part.T]) for part in np.array_split(ends, len(ends) // 500 + 1)]
    lines = LineCollection(paths, colors=INK, alpha=opacity, linewidths=0.25, zorder=0.1)
    axes.add_collection(lines, autolim=False)
    return sheet
