"""A figure as a small SVG whose text stays editable."""

import base64
import io
import re
from typing import Any

from matplotlib import rc_context
from matplotlib.backends.backend_mixed import MixedModeRenderer
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties

from genebraid.plot.lettering import FONT
from genebraid.plot.pixels import typeset
from genebraid.reporting.png import png
from genebraid.reporting.printable import valid_xml

POINTS_PER_INCH = 72
_NO_METADATA = dict.fromkeys(["Creator", "Date", "Format", "Type"])
# Only in tags: text may hold anything but a `<`.
_PLACES = re.compile(r'(<path d="[^"]*|<use [^ ]* x="[^"]*" y="[^"]*)')
_INDENTED = re.compile(r"\n +<")
_BEYOND_HUNDREDTHS = re.compile(r"(\.\d\d)\d+")


class _Renderer(RendererSVG):
    def get_text_width_height_descent(self, s: str, prop: FontProperties, ismath: Any) -> Any:
        """As measured for the PNG."""
        if ismath:
            return super().get_text_width_height_descent(s, prop, ismath)
        sizes = typeset(s, prop, self.image_dpi)[:3]
        return [size * POINTS_PER_INCH / self.image_dpi for size in sizes]

    def option_scale_image(self) -> bool:
        """Some viewers would blur the cells of a heatmap."""
        return False

    def draw_image(self, gc: Any, x: float, y: float, im: Any, transform: Any = None) -> None:
        height, width = (side * POINTS_PER_INCH / self.image_dpi for side in im.shape[:2])
        place = {"x": x, "y": self.height - y - height, "width": width, "height": height}
        content = base64.b64encode(png(im[::-1], self.image_dpi)).decode()
        attributes = {name: f"{value:.2f}" for name, value in place.items()}
        attributes["xlink:href"] = f"data:image/png;base64,{content}"
        self.writer.element("image", attrib=attributes)


# Text stays editable, and the same figure gives the same bytes.
@rc_context({"svg.fonttype": "none", "svg.hashsalt": "genebraid"})
def svg(figure: Figure) -> str:
    """This leaves the figure at 72 dots an inch."""
    file, dpi, (width, height) = io.StringIO(), figure.dpi, figure.get_size_inches()
    figure.set_dpi(POINTS_PER_INCH)
    vector = _Renderer(*figure.bbox.size, file, image_dpi=dpi, metadata=_NO_METADATA)
    figure.draw(MixedModeRenderer(figure, width, height, dpi, vector))  # type: ignore[arg-type]
    vector.finalize()
    parts = _PLACES.split(_INDENTED.sub("<", file.getvalue()))
    places = "\0".join(parts[1::2]).replace(" \n", "").replace("M ", "M").replace("L ", "L")
    parts[1::2] = "".join(_BEYOND_HUNDREDTHS.split(places)).split("\0")
    # Few computers have matplotlib's font, and Verdana is as wide.
    return valid_xml("".join(parts)).replace(f"'{FONT}'", f"'{FONT}', Verdana, sans-serif")
