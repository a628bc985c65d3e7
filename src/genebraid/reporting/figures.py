"""Which figures a result gets, and their files."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple, cast

import pandas as pd
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from genebraid import plot
from genebraid.core.errors import InputError
from genebraid.core.stored import StepResult
from genebraid.io.stored import file_safe
from genebraid.plot.atlas import Atlas
from genebraid.plot.networks import draw_map
from genebraid.plot.pixels import Raster
from genebraid.plot.sheet import DPI, Plate
from genebraid.reporting.analyses import analyses, titled
from genebraid.reporting.packing import packed, zipped
from genebraid.reporting.png import png
from genebraid.reporting.svg import svg
from genebraid.steps.result import Result

# Drawing is most of a report's cost, so a figure that exists per cohort is not made for each.
MUTATION_COHORTS = 3
# A tree of the samples takes memory by their square.
MOST_SAMPLES = 5000
SCREEN_DPI = 115
# Hinting costs more than it shows.
_STYLE = {"text.hinting": "none"}


class Plan(NamedTuple):
    name: str
    title: str
    draw: Callable[[], Figure | Axes]
    analysis: str = ""


class Picture(NamedTuple):
    """A figure's files by name, and its entry in the page, which may say why there are none."""

    files: dict[str, bytes]
    entry: str


def render(plan: Plan) -> Picture:
    about = {"name": plan.name, "title": plan.title, "analysis": plan.analysis}
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        # A name in a script that the font lacks is still right in the SVG and in the page.
        warnings.filterwarnings("ignore", "(?s)Glyph .* missing from")
        try:
            figure = cast(Plate, plan.draw().figure)
        except InputError as error:
            return Picture({}, zipped(about | {"problem": str(error)}))
        _spare_measuring(figure)
        width, height = figure.get_size_inches()
        raster = Raster(DPI, (width, height))
        figure.draw(raster)
        drawing = svg(figure)
    name = file_safe(plan.name)
    shown = {"svg": drawing, "data": packed(figure.data)}
    size = {"width": round(width * SCREEN_DPI), "height": round(height * SCREEN_DPI)}
    files = {f"{name}.png": png(raster.pixels, DPI), f"{name}.svg": drawing.encode()}
    return Picture(files, zipped(about | shown | size))


def _spare_measuring(figure: Figure) -> None:
    """An axis measures its labels twice in each drawing, to place a title that it may not have."""
    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        if not axis.get_label_text():
            axis.set_label_coords(0, 0)
            for tick in axis.majorTicks:
                tick.label1.set_in_layout(False)


def map_figures(atlas: Atlas) -> Iterator[Plan]:
    if atlas.territories.empty:
        return
    yield Plan("network", "Map", partial(draw_map, atlas, "module"))
    if "hazard_ratio" in atlas.colourings:
        draw = partial(draw_map, atlas, "hazard_ratio")
        yield Plan("network_hazard_ratio", "Map of hazard ratios", draw)


def other_figures(result: Result, seed: int) -> Iterator[Plan]:
    """Each plan holds only the results that it draws, since it is sent to another process."""
    named: list[StepResult] = [] if result.modules is None else [result.modules]
    named += [_without(result.enrichment, "table", "sets")] if result.enrichment else []

    def plan(name: str, title: str, *results: StepResult, **options: object) -> Plan:
        """`name` starts with that of the function that draws it."""
        function = getattr(plot, name.partition(".")[0])
        return Plan(name, title, partial(function, [*named, *results], **options))

    def each(kind: str, name: str, title: str, *unused: str, **options: object) -> Iterator[Plan]:
        """For each analysis of a kind. The folder's own has the plain name."""
        for analysis, found in analyses(result, kind).items():
            own = name if found is getattr(result, kind) else f"{name}.{analysis}"
            if name != "method_overlap" or len(found.methods) > 1:
                made = plan(own, titled(title, analysis), _without(found, *unused), **options)
                yield made._replace(analysis=analysis)

    yield from each("de", "volcano", "Volcano plots")
    yield from each("de", "method_overlap", "Agreement of the methods")
    if result.evaluation:
        yield plan("evaluation", "Ways to cluster", result.evaluation)
    if (modules := result.modules) is None:
        return
    if modules.hogsvd:
        yield plan("spectrum", "HO-GSVD spectrum")
        yield plan("loadings", "HO-GSVD loadings")
    if not modules:
        return
    if result.enrichment:
        yield plan("enrichment", "Enrichment")
    if other := result.comparison:
        for by in ("genes",) if other.sets is None else ("genes", "sets"):
            yield plan(f"module_overlap.{by}", f"Overlap with {other.other}, by {by}", other, by=by)
    elif modules.members["gene"].duplicated().any():
        yield plan("module_overlap", "Module overlap")
    if modules.edges is not None:
        yield plan(f"module_network.{modules.names[0]}", f"Hubs of {modules.names[0]}", seed=seed)
    for held in result.preservation.values():
        yield plan(f"preservation.{held.cohort}", f"Preservation in {held.cohort}", held)
    yield from each("traits", "traits", "Modules and traits", "by_cohort", modules=80, traits=40)
    yield from each("rewiring", "rewiring", "Rewiring")
    yield from each("survival", "forest", "Forest plot", "curves", "genes")
    yield from each("survival", "kaplan_meier", "Kaplan-Meier curves", "genes")
    yield from each("survival", "hazard_ratios", "Hazard ratios", "curves")
    if scores := result.scores:
        yield plan("module_correlation", "Module correlation", replace(scores, cohorts={}))
        drawable = [own for own in scores.cohorts.values() if len(own.mevs) <= MOST_SAMPLES]
        for largest in sorted(drawable, key=lambda own: -len(own.mevs))[:1]:
            name, tables = largest.cohort, result.strata.values()
            one = replace(scores, cohorts={name: largest})
            yield plan(f"samples.{name}", f"Samples of {name}", one, *tables)
            yield plan(f"scores.{name}", f"Scores in {name}", one, *tables)
    for strata in sorted(result.strata.values(), key=lambda s: -len(s.table))[:1]:
        yield plan(f"mev_heatmap.{strata.cohort}", f"Module expression in {strata.cohort}", strata)
    for found in sorted(result.mutations.values(), key=lambda m: -len(m.status))[:MUTATION_COHORTS]:
        yield plan(f"mutations.{found.cohort}", f"Mutations in {found.cohort}", found)
        for module in list(found.rankings) or found.table["module"].iloc[:1]:
            title = f"{found.cohort} ranked by {module}"
            yield plan(f"ranked_mev.{found.cohort}.{module}", title, found, module=module)
    if known := result.interactions:
        for module in known.edges["module"].unique()[:1]:
            title = f"Interactions of {module}"
            yield plan(f"interaction_network.{module}", title, known, module=module, seed=seed)


def _without(result: StepResult, *tables: str) -> StepResult:
    return replace(result, **dict.fromkeys(tables, pd.DataFrame()))
