"""Each format that is written here, read back by a library."""

import base64
import io
import re
from xml.etree import ElementTree

import igraph
import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib import rc_context
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure
from PIL import Image
from python_calamine import CalamineWorkbook

from genebraid.plot.pixels import Cells, Raster
from genebraid.reporting.graphml import graphml
from genebraid.reporting.png import png
from genebraid.reporting.svg import svg
from genebraid.reporting.workbook import workbook
from genebraid.stats.digits import significant

TEXTS = ["SEPT2", "=A1", "007", "<b>&amp;", ' "é", ', "_x0041_", "two\nlines"]


def decoded(content):
    return np.asarray(Image.open(io.BytesIO(content)).convert("RGBA"))


def usual(dpi, inches):
    return RendererAgg(*(dpi * inches).astype(int), dpi)


def drawn(figure, renderer=usual):
    figure.draw(canvas := renderer(figure.dpi, figure.get_size_inches()))
    return np.array(canvas.buffer_rgba())


def random_cells(rows, columns):
    cells = np.random.default_rng(0).integers(256, size=(rows, columns, 4), dtype=np.uint8)
    cells[..., 3] = 255
    return cells


@given(st.lists(st.floats(-1e6, 1e6).filter(lambda x: x == 0 or abs(x) > 1e-290)))
def test_numbers_are_rounded_to_their_digits(values):
    short = significant(np.array(values, float), 7).tolist()
    assert short == [float(f"{x:.7g}") for x in short]
    assert short == pytest.approx(values, rel=5.001e-7, abs=0)


def test_a_workbook_holds_every_kind_of_cell():
    table = pd.DataFrame(
        {
            "text": TEXTS,
            "p": [1 / 3, np.nan, 1.23456789e-200, 0, 5, -2.5, 123456789.5],
            "fold": [np.inf, -np.inf, 1.5, np.nan, 0, 1, 2],
            "count": pd.array([1, None, 3, 4, 5, 6, 2**40], "Int64"),
            "flag": [True, False] * 3 + [True],
            "mixed": [True, None, "", 2.5, 3, "a", np.nan],
        }
    )
    long = pd.DataFrame(np.arange(150_000).reshape(-1, 30)).add_prefix("c")
    content = workbook({"odd": table, "long": long})
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    assert book.get_sheet_by_name("long", load_merged_cells=False).to_python() == [
        list(long),
        *long.to_numpy().tolist(),
    ]
    texts, p, fold, count, flag, mixed = zip(
        *book.get_sheet_by_name("odd", load_merged_cells=False).to_python(), strict=True
    )
    assert texts == ("text", *TEXTS)
    assert p[1:] == (0.3333333, "", 1.234568e-200, 0, 5, -2.5, 123456789.5)
    assert fold[1:5] == ("inf", "-inf", 1.5, "")
    assert count[1:] == (1, "", 3, 4, 5, 6, 2**40)
    assert list(map(repr, flag[1:3] + mixed[1:])) == [
        *["True", "False", "True", "''", "''", "2.5", "3.0", "'a'", "''"]
    ]
    assert openpyxl.load_workbook(io.BytesIO(content), read_only=True)["long"].max_row == 5001


@pytest.mark.filterwarnings("ignore:Could not add vertex ids")
def test_graphml_holds_every_kind_of_attribute(tmp_path):
    nodes = pd.DataFrame(
        {
            "name": ["<b>&amp;", '"é"', "inf"],
            'a "b" & c': ["", None, "x"],
            "fold": [np.nan, -np.inf, 1e-200],
            "hub": [True, False, True],
        }
    )
    edges = pd.DataFrame({"source": [0, 2], "target": [1, 1], "cohorts": [3, 4]})
    (file := tmp_path / "own.graphml").write_bytes(b"".join(graphml(nodes, edges)))
    graph = igraph.Graph.Read_GraphML(str(file))
    assert graph.get_edgelist() == [(0, 1), (1, 2)]
    assert graph.es["cohorts"] == [3, 4]
    assert (graph.vs["name"], graph.vs["hub"]) == (list(nodes["name"]), list(nodes["hub"]))
    np.testing.assert_array_equal(graph.vs["fold"], nodes["fold"])
    keys = ElementTree.parse(file).findall("{*}key")
    assert [key.get("attr.name") for key in keys] == [*nodes, "cohorts"]


def test_a_png_of_few_colours_is_exact():
    colours = np.random.default_rng(0).integers(256, size=(16, 16, 4), dtype=np.uint8)
    pixels = colours.repeat(3, axis=0).repeat(2, axis=1)
    content = png(pixels, 200)
    assert np.array_equal(decoded(content), pixels)
    assert Image.open(io.BytesIO(content)).info["dpi"] == pytest.approx((200, 200), abs=0.01)


def test_a_png_of_many_colours_keeps_its_ground_and_fills():
    figure = Figure((3, 3), dpi=200)
    random = np.random.default_rng(0)
    figure.subplots().scatter(*random.random((2, 80)), 150, random.random((80, 3)))
    pixels = drawn(figure)
    _, colour, areas = np.unique(pixels.view(np.uint32), return_inverse=True, return_counts=True)
    error = np.abs(decoded(png(pixels, 200)).astype(int) - pixels).max(axis=2)
    assert len(areas) > 2000
    assert not error[areas[colour.reshape(error.shape)] > 500].any()
    assert error.mean() < 1


@pytest.mark.parametrize("angle", [0, 90, 40])
@pytest.mark.parametrize("text", ["M1 Estrogen (gy)", "TP53", "\N{BLACK SQUARE}", "$x^2$"])
def test_text_lies_within_a_pixel_of_matplotlibs(text, angle):
    figure = Figure((2, 2), dpi=200)
    figure.text(0.3, 0.3, text, size=6.5, rotation=angle, color="#0080ff")
    moments = []
    for renderer in (usual, Raster):
        with rc_context({"text.hinting": "none"}):
            ink = 255.0 - drawn(figure, renderer)[..., :3]
        red, (down, across) = ink[..., 0] / ink[..., 0].sum(), np.indices(ink.shape[:2])
        skew = (red * (down - (red * down).sum()) * (across - (red * across).sum())).sum()
        moments.append(([(red * down).sum(), (red * across).sum()], skew, ink.sum(axis=(0, 1))))
    (place, skew, amount), own = moments
    assert own[0] == pytest.approx(place, abs=1.5)
    assert own[1] == pytest.approx(skew, rel=0.1, abs=0.5)
    assert own[2] == pytest.approx(amount, rel=0.02)


@pytest.mark.parametrize("limits", [(-0.5, 4.5), (1.5, 3.5), (7.5, -2.5), (10, 20)])
def test_cells_are_the_pixels_of_imshow(limits):
    cells, pictures = random_cells(4, 5), []
    for is_own in (False, True):
        axes = Figure((1, 1), dpi=100).add_axes((0.1, 0.1, 0.8, 0.8))
        if is_own:
            axes.add_image(Cells(axes, data=cells, origin="upper"))
        else:
            axes.imshow(cells, aspect="auto", interpolation="nearest")
        axes.set(xlim=limits, ylim=(3.5, -0.5))
        pictures.append(drawn(axes.figure).astype(int))
    assert np.abs(pictures[0] - pictures[1]).max() <= 1


def test_an_svg_rounds_places_but_not_text_and_holds_its_image_upright():
    axes = Figure((1, 1), dpi=100).add_axes((0.1, 0.2, 0.5, 0.4), xticks=[], yticks=[])
    axes.add_image(Cells(axes, data=(cells := random_cells(4, 5)), origin="upper"))
    axes.set(xlim=(-0.5, 4.5), ylim=(3.5, -0.5))
    axes.plot([0, 1 / 7], [0, 1], "o-")
    axes.text(0, 0, text := '<path d="M 1.23456 L 2')
    root = ElementTree.fromstring(svg(axes.figure))
    assert [own.text for own in root.findall(".//{*}text")] == [text]
    assert "M10.8 32.4L11.82 39.6" in [own.get("d").strip() for own in root.findall(".//{*}path")]
    (image,) = root.findall(".//{*}image")
    place = [float(image.get(name)) for name in ("x", "y", "width", "height")]
    assert place == [7.2, 28.8, 36, 28.8]
    content = re.sub(".*,", "", image.get("{http://www.w3.org/1999/xlink}href"))
    assert np.array_equal(decoded(base64.b64decode(content))[5::10, 5::10], cells)
