"""Text and heatmaps as pixels. matplotlib's general ways would be most of a figure's cost."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase
from matplotlib.backends.backend_agg import RendererAgg, get_hinting_flag
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.image import AxesImage

from genebraid.core.arrays import Array


class Line(NamedTuple):
    """A line of text, in pixels. `ink` starts `left` of the line's start, with its lowest row."""

    width: float
    height: float
    descent: float
    left: float
    ink: Array


def typeset(text: str, font: FontProperties, dpi: float) -> Line:
    return _typeset(text, findfont(font), font.get_size_in_points(), dpi, get_hinting_flag())


@lru_cache(4096)
def _typeset(text: str, file: str, points: float, dpi: float, hinting: Any) -> Line:
    font = get_font(file)
    font.clear()
    font.set_size(points, dpi)
    font.set_text(text, 0, flags=hinting)
    sizes = (*font.get_width_height(), font.get_descent(), font.get_bitmap_offset()[0])
    width, height, descent, left = (size / 64 for size in sizes)
    font.draw_glyphs_to_bitmap()
    return Line(width, height, descent, left, np.array(font.get_image())[::-1])


class Raster(RendererAgg):
    """It sets a line of text once, however often that is measured and drawn in any figure."""

    def __init__(self, dpi: float, inches: Iterable[float] = (0, 0)) -> None:
        """Without a size, it only measures."""
        width, height = (max(int(side * dpi), 1) for side in inches)
        super().__init__(width, height, dpi)

    @property
    def pixels(self) -> Array:
        return np.asarray(self.buffer_rgba())

    def get_text_width_height_descent(self, s: str, prop: FontProperties, ismath: Any) -> Any:
        if ismath:
            return super().get_text_width_height_descent(s, prop, ismath)
        return typeset(s, prop, self.dpi)[:3]

    def draw_text(
        self,
        gc: GraphicsContextBase,
        x: float,
        y: float,
        s: str,
        prop: FontProperties,
        angle: float,
        ismath: Any = False,
        mtext: Any = None,
    ) -> Any:
        if ismath or angle not in (0, 90):
            return super().draw_text(gc, x, y, s, prop, angle, ismath, mtext)
        line = typeset(s, prop, self.dpi)
        # The rows under the baseline; an empty one lies above the ink.
        below, y = len(line.ink) - int(line.height - line.descent) - 1, self.height - y
        if angle:
            ink, x, y = line.ink[::-1].T, x + below - len(line.ink), y + line.left
        else:
            ink, x, y = line.ink, x + line.left, y - below
        pixels = np.empty((*ink.shape, 4), np.uint8)
        pixels.view(np.uint32)[:] = np.rint(np.multiply(gc.get_rgb(), 255)).astype("u1").view("u4")
        pixels[..., 3] = ink
        return self.draw_image(gc, round(x), round(y), pixels)


class Cells(AxesImage):
    """Rows x columns x RGBA bytes, whose cell (row, column) lies around x = column and y = row."""

    def make_image(self, renderer: Any, magnification: float = 1, unsampled: bool = False) -> Any:
        """Each pixel is copied from its cell, where matplotlib would resample four floats."""
        cells = np.ascontiguousarray(self.get_array()).view(np.uint32)[..., 0]
        to_cells = self.get_transform().inverted()
        starts, taken = [], []
        for axis, ends in enumerate(np.rint(magnification * self.axes.bbox.get_points().T)):
            pixels = np.arange(*ends)
            centres = np.repeat((pixels[:, None] + 0.5) / magnification, 2, axis=1)
            cell = np.rint(to_cells.transform(centres)[:, axis]).astype(int)
            inside = (cell >= 0) & (cell < cells.shape[1 - axis])
            if not inside.any():
                return None, 0, 0, None
            starts.append(pixels[inside][0] / magnification)
            taken.append(cell[inside])
        image = cells.take(taken[0], axis=1).take(taken[1], axis=0)
        return image[..., None].view(np.uint8), *starts, None
