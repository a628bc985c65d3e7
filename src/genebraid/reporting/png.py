"""Pixels as a PNG with a palette, which is a third of the size of one in full colour."""

import io

import numpy as np
import pandas as pd
from PIL import Image

from genebraid.core.arrays import Array

MOST_COLOURS = 256


def png(pixels: Array, dpi: float) -> bytes:
    """`pixels` are rows x columns x RGBA bytes. Up to 256 colours are kept exactly.

    Pillow's own choice of colours would tint a white ground.
    """
    flat = np.ascontiguousarray(pixels).view(np.uint32).ravel()
    starts = np.flatnonzero(np.r_[True, flat[1:] != flat[:-1]])
    lengths = np.diff(starts, append=len(flat))
    runs, distinct = pd.factorize(flat[starts])
    colours = np.asarray(distinct).view(np.uint8).reshape(-1, 4)
    palette, nearest = _palette(colours, np.bincount(runs, lengths))
    image = Image.fromarray(np.repeat(nearest[runs], lengths).reshape(pixels.shape[:2]))
    image.putpalette(palette.tobytes(), "RGBA")
    image.save(file := io.BytesIO(), "png", dpi=(dpi, dpi), compress_level=3)
    return file.getvalue()


def _palette(colours: Array, areas: Array) -> tuple[Array, Array]:
    """Some of `colours`, and the nearest of them to each. The worst served is added each time.

    Grounds and fills are thus exact, and what shifts is the blend at their edges.
    """
    channels, weights = colours.T.astype(np.float32, order="C"), np.sqrt(areas, dtype=np.float32)
    errors = np.full(len(colours), 4 * 256**2, np.float32)
    nearest, chosen = np.zeros(len(colours), np.uint8), []
    for entry in range(min(MOST_COLOURS, len(colours))):
        chosen.append((errors * weights).argmax())
        distances = np.square(channels - channels[:, chosen[-1], None]).sum(axis=0)
        nearest[distances < errors] = entry
        np.minimum(errors, distances, out=errors)
    return colours[chosen], nearest
