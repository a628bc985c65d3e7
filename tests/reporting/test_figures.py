from dataclasses import replace
from itertools import combinations, cycle

import numpy as np
import pandas as pd
import pytest
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.image import BboxImage
from matplotlib.text import Text
from sklearn.decomposition import PCA

import genebraid
from genebraid import InputError, plot
from genebraid.plot.colours import INK, Scale, module_colours

HOGSVD_FIGURES = {
    "spectrum",
    "loadings",
    "volcano",
    "method_overlap",
    "interaction_network",
    "rewiring",
}
EVERYDAY = {
    "traits",
    "kaplan_meier",
    "forest",
    "scores",
    "preservation",
    "module_network",
    "samples",
    "rewiring",
}
pytestmark = pytest.mark.filterwarnings("ignore:(?s)Glyph .* missing from")


def assert_labels_are_inside_and_apart(figure):
    renderer = FigureCanvasAgg(figure).get_renderer()
    figure.draw_without_rendering()
    texts = [text for axes in figure.findobj(Axes) for text in (*axes.texts, axes.title)]
    texts += [t for axes in figure.axes if not axes.get_ylabel() for t in axes.get_yticklabels()]
    boxes = [(t.get_text(), t.get_window_extent(renderer).padded(-1.5)) for t in texts]
    boxes = [(text, box) for text, box in boxes if text]
    assert len(boxes) > 1
    assert [t for t, box in boxes if not all(figure.bbox.contains(*c) for c in box.corners())] == []
    assert [(a, b) for (a, one), (b, other) in combinations(boxes, 2) if one.overlaps(other)] == []


def names_on(axis):
    return [label.get_text() for label in axis.get_ticklabels()]


@pytest.mark.parametrize("name", plot.__all__)
def test_labels_are_inside_the_figure_and_apart(name, full, pancancer):
    figure = getattr(plot, name)(pancancer if name in HOGSVD_FIGURES else full).figure
    assert_labels_are_inside_and_apart(figure)
    assert len(figure.data) > 1
    assert name not in EVERYDAY or figure.get_figwidth() == pytest.approx(3.45)


@pytest.mark.parametrize(
    ("name", "layout"), list(zip(plot.__all__, cycle([None, None, "constrained"]), strict=False))
)
def test_a_figure_keeps_to_the_axes_it_is_given(name, layout, full, pancancer):
    figure = Figure((14, 9), layout=layout)
    neighbour, ax = figure.subplots(1, 2)
    drawn = getattr(plot, name)(pancancer if name in HOGSVD_FIGURES else full, ax=ax)
    assert drawn is (ax if name in EVERYDAY else figure)
    assert figure.axes == [neighbour, ax]
    assert ax.has_data() or ax.child_axes
    assert_labels_are_inside_and_apart(figure)
    assert not ax.get_tightbbox().overlaps(neighbour.bbox)


def test_a_heatmap_cell_has_the_colour_of_its_labels_value(full):
    (found,) = full.mutations.values()
    (axes,) = plot.mutations(found).axes
    cells, modules = axes.images[0].get_array(), names_on(axes.xaxis)
    genes = [name.split(" (")[0] for name in names_on(axes.yaxis)]
    z = found.table.pivot(index="gene", columns="module", values="z").loc[genes, modules]
    assert np.array_equal(cells, np.round(255 * Scale.around_zero("", 8)(z)))


def test_ranked_samples_carry_their_own_mutations(full):
    (found,) = full.mutations.values()
    module, gene = found.table.iloc[0][["module", "gene"]]
    figure = plot.ranked_mev(full, module, genes=1)
    lines = next(c for c in figure.axes[0].collections if to_hex(c.get_color()[0]) == INK)
    order = found.mevs[module].sort_values(ascending=False, kind="stable").index
    drawn = [int(x) for x in lines.get_paths()[0].vertices[::3, 0]]
    assert drawn == list(np.flatnonzero(found.status.loc[order, gene] == 1))


def test_a_module_has_one_colour_everywhere(full):
    colours = module_colours(full.modules.names)
    (axes,) = plot.enrichment(full).axes
    strip = axes.findobj(BboxImage)[0].get_array()[0]
    shown = [name.split()[-1] for name in names_on(axes.xaxis)]
    assert [to_hex(cell) for cell in strip] == [colours[name] for name in shown]
    dots = plot.network(full).axes[0].collections[-1]
    strokes = zip(dots.get_paths(), dots.get_colors(), strict=True)
    count = sum(len(path) // 3 for path, colour in strokes if to_hex(colour) == colours["M2"])
    assert count == len(full.modules["M2"])


def texts_of(axes):
    return " ".join(text.get_text() for text in axes.texts)


def test_curves_and_forest_draw_the_tables_and_say_survival_of_what(full):
    survival = full.survival
    cohort, module = survival.curves.iloc[-1][["cohort", "module"]]
    used = survival.cohorts.set_index("cohort").loc[cohort]
    counts = f"{used['patients']} patients, {used['events']} events"
    axes = plot.kaplan_meier(survival, module, cohort)
    curve = survival.curves.query("cohort == @cohort and module == @module and group == 1")
    assert axes.lines[0].get_xydata()[1:] == pytest.approx(curve[["time", "survival"]].to_numpy())
    assert counts in texts_of(axes)
    assert used["time_unit"] in axes.get_xlabel()

    axes = plot.forest(survival, module)
    fits = survival.module_fits.query("module == @module")
    pooled = survival.modules.set_index("module").loc[module]
    lines, squares, diamonds = axes.collections
    assert list(squares.get_offsets()[:, 0]) == list(fits["hr"])
    assert list(diamonds.get_offsets()[:, 0]) == [pooled["hr"], pooled["random_hr"]]
    assert list(lines.get_segments()[-2][:, 0]) == [pooled["hr_low"], pooled["hr_high"]]
    assert counts in names_on(axes.yaxis)[list(fits["cohort"]).index(cohort)]


def test_a_forest_pools_each_endpoint_under_its_own_cohorts():
    study = genebraid.simulate(genes=200, samples=(70, 70, 40, 40), modules=2, coverage=1)
    cohorts = [
        replace(cohort, clinical=cohort.clinical.assign(endpoint=endpoint))
        for cohort, endpoint in zip(study.cohorts, ["RFS", "RFS", "OS", "OS"], strict=True)
    ]
    modules = {"one": list(cohorts[0].genes[:20])}
    survival = genebraid.survival(modules, cohorts, restarts=2, random_sets=0)
    axes = plot.forest(survival, "one")
    assert [name.split("\n")[1].split(",")[0] for name in names_on(axes.yaxis)] == [
        *["RFS"] * 4,
        *["OS"] * 4,
    ]
    pools = survival.modules_by_endpoint.set_index("endpoint")["hr"]
    assert list(axes.collections[2].get_offsets()[::2, 0]) == [pools["RFS"], pools["OS"]]
    assert "kept apart" in texts_of(plot.forest(survival))


def test_the_trait_heatmap_colours_each_correlation_and_marks_the_significant(full):
    axes = plot.traits(full.traits, modules=["M2", "M1"], traits=["subtype"])
    tests = full.traits.table.query("trait == 'subtype'").set_index(["module", "level"])
    levels = [name.removeprefix("subtype: ") for name in names_on(axes.xaxis)]
    rho, fdr = (tests[c].unstack().loc[names_on(axes.yaxis), levels] for c in ("rho", "fdr"))
    assert np.array_equal(axes.images[0].get_array(), np.round(255 * Scale.around_zero("", 1)(rho)))
    assert axes.collections[0].get_offsets()[:, ::-1].tolist() == np.argwhere(fdr < 0.05).tolist()


def test_scores_join_the_samples_of_a_patient():
    names = [f"s{n}" for n in range(9)]
    values = pd.DataFrame(np.random.default_rng(0).normal(8, 1, (30, 9)), columns=names)
    table = pd.DataFrame({"sample": names, "patient": list("aabbccdde"), "week": list("xyxyxyxyx")})
    modules = {"one": [f"G{n}" for n in range(10)]}
    scores = genebraid.score(modules, {"c": values.rename(index="G{}".format)}, samples=table)
    axes = plot.scores(scores, "one", "week")
    assert names_on(axes.xaxis) == ["x (5)", "y (4)"]
    joined = [line[:, 1].tolist() for line in axes.collections[0].get_segments()]
    assert joined == scores["c"]["one"].to_numpy()[:8].reshape(4, 2).tolist()


def test_samples_are_placed_by_their_principal_components(study):
    cohort = genebraid.read_cohort(study.cohorts[1].to_frame().dropna().head(300))
    axes = plot.samples(cohort)
    pca = PCA(2, svd_solver="full")
    expected = pca.fit_transform(cohort.values.T.astype(float))
    assert np.abs(axes.collections[0].get_offsets().data) == pytest.approx(
        np.abs(expected), abs=1e-3
    )
    assert axes.get_xlabel() == f"PC1 ({pca.explained_variance_ratio_[0]:.0%})"


def test_rewiring_joins_each_modules_two_coherences(pancancer):
    axes = plot.rewiring(pancancer.rewiring)
    table = pancancer.rewiring.modules.set_index("module").loc[names_on(axes.yaxis)]
    drawn = [segment[:, 0].tolist() for segment in axes.collections[0].get_segments()]
    assert drawn == table[["coherence_reference", "coherence_level"]].to_numpy().tolist()


def test_every_hub_is_named(full, pancancer):
    def bold(axes):
        return {text.get_text() for text in axes.texts if text.get_weight() == "bold"}

    hubs = full.modules.summary.set_index("module")["hubs"]["M2"].split(", ")
    assert bold(plot.module_network(full, "M2")) == set(hubs)
    nodes = pancancer.interactions.nodes
    assert bold(plot.interaction_network(pancancer).axes[0]) == set(nodes["gene"][nodes["hub"]])


def test_a_key_gives_long_levels_whole(full):
    (strata,) = full.strata.values()
    levels = [f"Infiltrating {kind} carcinoma of the breast" for kind in ("ductal", "lobular")]
    clinical = strata.table.assign(histology=np.resize(levels, len(strata.table)))
    (axes,) = plot.mev_heatmap(replace(strata, clinical=clinical), tracks=["histology"]).axes
    assert set(levels) <= {text.get_text() for text in axes.texts}


def test_figures_take_the_results_of_steps_without_a_folder(full):
    figure = plot.hazard_ratios([full.modules, full.survival], p=1)
    assert "M1" in [text.get_text() for text in figure.findobj(Text)]
    assert figure._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda result: plot.volcano(result), "needs the result of `genebraid de`"),
        (lambda result: plot.spectrum(result), "--method hogsvd"),
        (lambda result: plot.network(result, "age"), "Choose from module, neighbourhood"),
        (lambda result: plot.mutations(result, "nosuch"), "No cohort is named 'nosuch'"),
        (lambda result: plot.mev_heatmap(result, tracks=["x"]), "No clinical column is named 'x'"),
        (lambda result: genebraid.report(result.modules), "made from a result folder"),
    ],
)
def test_what_is_missing_is_named(full, draw, message):
    with pytest.raises(InputError, match=message):
        draw(full)
