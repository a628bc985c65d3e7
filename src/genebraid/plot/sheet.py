"""A plot's main panel, and what stands around it at distances in inches, as tick labels do."""

import io
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import BboxImage
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Affine2D, Bbox, Transform

from genebraid.core.arrays import Array, Floats
from genebraid.plot.colours import INK, MUTED, Scale
from genebraid.plot.lettering import BOLD, FONT, POINTS, shifted, text_style, text_width, wrapped
from genebraid.plot.pixels import Raster

DPI = 200
LINE = 0.125
MARGIN = 0.06
TITLE_POINTS = 8
# A journal's single column.
COLUMN = 3.45
# Beyond a given Axes, there is usually this much room for its labels: left, below, right, above.
_SPARE = np.array([0.4, 0.25, 0.05, 0.1])


class Plate(Figure):
    """A figure with the `data` that it draws. It shows itself in a notebook without pyplot."""

    data: pd.DataFrame

    def _repr_png_(self) -> bytes:
        picture = io.BytesIO()
        self.savefig(picture, format="png", dpi=130)
        return picture.getvalue()


class _NotebookAxes(Axes):
    figure: Plate

    def _repr_png_(self) -> bytes:
        return self.figure._repr_png_()


class Sheet:
    """The panel `ax`, or a new one of `width` x `height` inches in a figure of its own.

    Places are in inches from the top left corner of a panel of that size. Those within it stretch
    with it, and those beyond it keep their distance from its edge.
    """

    def __init__(self, width: float, height: float, ax: Axes | None) -> None:
        self.width, self.height = width, height
        self._own: Plate | None = None
        if ax is None:
            figure = self._own = Plate((width, height), dpi=DPI)
            figure.set_layout_engine("none")
            ax = figure.add_axes(_NotebookAxes(figure, (0, 0, 1, 1)))
        self.ax = plain(ax)
        self.figure: Figure = ax.figure.figure
        self._table_end = width
        self._panels: list[tuple[Axes, Iterable[float]]] = []
        self._keys: list[tuple[str, Scale | dict[str, str]]] = []

    def text(self, x: float, y: float, text: str, **style: Any) -> None:
        style = text_style(va="center_baseline", transform=self._at(x, y)) | style
        self.ax.text(0, 0, text, **style)

    def panel(self, left: float, top: float, width: float, height: float) -> Axes:
        axes = self.ax.inset_axes((0, 0, 1, 1))
        axes.set_axes_locator(partial(self._place, (left, top, width, height)))
        self._panels.append((axes, (left, top, width, height)))
        return plain(axes)

    def cells(self, left: float, top: float, width: float, height: float, colours: Array) -> None:
        """A grid of rows x columns x RGB(A) colours."""
        box = partial(self._box, (left, top, width, height))
        self.ax.add_artist(BboxImage(box, interpolation="nearest", data=colours, clip_on=False))

    def rows(self, labels: Sequence[str], gap: float = 0.04) -> None:
        """Name the rows 0, 1, ..., from the top."""
        self.ax.set_ylim(len(labels) - 0.5, -0.5)
        self.ax.yaxis.set_tick_params(left=False, length=0, pad=72 * gap)
        self.ax.set_yticks(range(len(labels)), labels, **text_style())

    def columns(self, labels: Sequence[str], gap: float = 0.04) -> None:
        self.ax.xaxis.set_tick_params(bottom=False, length=0, pad=72 * gap)
        self.ax.set_xticks(range(len(labels)), labels, **text_style(rotation=90))

    def tabulate(self, title: str, cells: Sequence[str]) -> None:
        """A further column of text to the right of the rows."""
        self._table_end += 0.1 + text_width("\n".join([title, *cells]).splitlines())
        self.text(self._table_end, -0.08, title, color=MUTED, ha="right")
        for row, cell in enumerate(cells):
            self.text(self._table_end, (row + 0.5) * self.height / len(cells), cell, ha="right")

    def key(self, key: Scale | dict[str, str], title: str = "") -> None:
        """A colour scale, or names with their colours, under all else."""
        self._keys.append((title, key))

    def finish(
        self, title: str, data: pd.DataFrame, note: str = "", *, width: float | None = None
    ) -> Axes:
        """Add the title, keys and `note`, and make room. A new figure is `width` wide, if given."""
        panel = self._inches(self.ax.bbox)
        whole = self._inches(self.ax.get_tightbbox(Raster(self.figure.dpi)) or self.ax.bbox)
        around = np.maximum(np.subtract(whole.extents, panel.extents) * [-1, -1, 1, 1], 0)
        beside = around[0] + around[2]
        if self._own is None:
            room = panel.width + _SPARE[0]
        else:
            room = max(width - 2 * MARGIN, beside + 0.7) if width else max(whole.width, 2.4)
        lines = wrapped(title, room / BOLD, TITLE_POINTS)
        style = text_style(size=TITLE_POINTS, weight="bold", ha="left", va="bottom")
        # The title stays at x = 0.5, so that a later `set_title` centres its own.
        corner = Affine2D().translate(-0.5, 0) + self.ax.transAxes
        heading = self.ax.set_title("\n".join(lines), y=1, **style)
        heading.set_transform(shifted(self.ax, corner, -around[0], around[3] + 0.06))
        around[3] += 0.06 + 0.14 * len(lines)
        around[1] = self._footer(-around[0], around[1], room, note)

        if self._own is not None:
            self._own.data = data
            size = np.array([room - beside if width else self.width, self.height])
            self.figure.set_size_inches(
                room + 2 * MARGIN, size[1] + around[1::2].sum() + 2 * MARGIN
            )
            self._move(Bbox.from_bounds(*(around[:2] + MARGIN), *size))
        elif self.figure.get_layout_engine() is None:
            # As with a colour bar, the room is taken from the panel.
            excess = np.maximum(around - _SPARE, 0).reshape(2, 2)
            excess *= np.minimum(0.75 * np.array(panel.size) / (excess.sum(axis=0) + 1e-9), 1)
            self._move(Bbox(np.array([panel.min + excess[0], panel.max - excess[1]])))
        return self.ax

    def _footer(self, left: float, below: float, room: float, note: str) -> float:
        """Write the keys and the note from `below` inches under the panel; return their end."""

        def write(x: float, down: float, text: str, colour: str = INK) -> None:
            at = shifted(self.ax, self.ax.transAxes, left + x, -down)
            self.text(0, 0, text, color=colour, transform=at)

        for title, key in self._keys:
            below += LINE
            if isinstance(key, Scale):
                start = text_width([f"{key.title}  {key.ticks[0]}"]) + 0.04
                write(0, below, f"{key.title}  {key.ticks[0]}")
                box = partial(self._key_box, left + start, below)
                self.ax.add_artist(BboxImage(box, data=key.ramp(64)[None], clip_on=False))
                write(start + 0.84, below, key.ticks[-1])
                continue
            write(0, below, title, MUTED)
            x = text_width([title]) + 0.08 * bool(title)
            for name, colour in key.items():
                if x and x + 0.11 + text_width([name]) > room:
                    x, below = 0, below + LINE
                write(x, below, "\N{BLACK SQUARE}", colour)
                write(x + 0.11, below, name)
                x += 0.22 + text_width([name])
        for line in wrapped(note, room):
            below += LINE
            write(0, below, line, MUTED)
        return below + LINE / 2

    def _move(self, inches: Bbox) -> None:
        to_figure = self.figure.dpi_scale_trans - self.ax.figure.transSubfigure
        self.ax.set_position(inches.transformed(to_figure))
        self.ax.set_in_layout(True)
        self.ax.apply_aspect()
        for axes, place in self._panels:
            axes.apply_aspect(self._place(place))

    def _inches(self, box: Bbox) -> Bbox:
        return box.transformed(self.figure.dpi_scale_trans.inverted())

    def _at(self, x: float, y: float) -> Transform:
        across, down = min(max(x, 0), self.width), min(max(y, 0), self.height)
        share = Affine2D().translate(across / self.width, 1 - down / self.height)
        return shifted(self.ax, share + self.ax.transAxes, x - across, down - y)

    def _box(self, place: Iterable[float], *_: object) -> Bbox:
        """In pixels, wherever the panel is by now."""
        left, top, width, height = place
        corners = (self._at(left, top + height), self._at(left + width, top))
        return Bbox(np.array([corner.transform((0, 0)) for corner in corners]))

    def _key_box(self, left: float, below: float, *_: object) -> Bbox:
        corner = self.ax.bbox.min + self.figure.dpi * np.array([left, -below - 0.04])
        return Bbox(np.array([corner, corner + self.figure.dpi * np.array([0.8, 0.08])]))

    def _place(self, place: Iterable[float], *_: object) -> Bbox:
        return self._box(place).transformed(self.ax.figure.transSubfigure.inverted())


def strokes(starts: Floats, ends: Floats) -> Floats:
    """Many lines as one with gaps: matplotlib would make a Python object of each."""
    return np.stack([starts, ends, np.full_like(starts, np.nan)], axis=1).reshape(-1, 2)


def plain(axes: Axes) -> Axes:
    """Without ticks, frame or ground."""
    axes.spines[:].set(visible=False, linewidth=0.5, color=MUTED)
    axes.set(xticks=[], yticks=[], facecolor="none")
    return axes


def scaled(axes: Axes, x: str = "", y: str = "") -> Axes:
    """With a scale on each side that is given a title."""
    for axis, side, title in ((axes.xaxis, "bottom", x), (axes.yaxis, "left", y)):
        if title:
            axis.set_tick_params(labelsize=POINTS, labelfontfamily=FONT, labelcolor=INK)
            axis.set_tick_params(length=2, width=0.5, pad=2, color=MUTED)
            axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
            axis.set_label_text(title, **text_style())
            axes.spines[side].set_visible(True)
    return axes
