"""Pixels as a PNG with a palette, which is a third of the size of one in full colour."""

import struct

import numpy as np
import pandas as pd
from isal import isal_zlib

from genebraid.core.arrays import Array

MOST_COLOURS = 256
INCHES_PER_METRE = 39.3701
_AS_THE_ROW_ABOVE = 2


def png(pixels: Array, dpi: float) -> bytes:
    """`pixels` are rows x columns x RGBA bytes. Up to 256 colours are kept exactly.

    Pillow's palettes tint a white ground, and it takes five times as long.
    """
    height, width, _ = pixels.shape
    grid = np.ascontiguousarray(pixels).view(np.uint32)[..., 0]
    is_new = np.r_[True, (grid[1:] != grid[:-1]).any(axis=1)]
    flat = grid[is_new].ravel()
    starts = np.flatnonzero(np.r_[True, flat[1:] != flat[:-1]])
    lengths = np.diff(starts, append=len(flat))
    runs, distinct = pd.factorize(flat[starts])
    colours = np.asarray(distinct).view(np.uint8).reshape(-1, 4)
    palette, nearest = _palette(colours, np.bincount(runs, lengths))
    rows = np.zeros((height, 1 + width), np.uint8)
    rows[~is_new, 0] = _AS_THE_ROW_ABOVE
    rows[is_new, 1:] = np.repeat(nearest[runs], lengths).reshape(-1, width)
    per_metre = round(dpi * INCHES_PER_METRE)
    chunks = {
        b"IHDR": struct.pack(">IIBBBBB", width, height, 8, 3, 0, 0, 0),
        b"PLTE": palette[:, :3].tobytes(),
        b"tRNS": palette[:, 3].tobytes().rstrip(b"\xff"),
        b"pHYs": struct.pack(">IIB", per_metre, per_metre, 1),
        b"IDAT": isal_zlib.compress(rows.data, 2),
    }
    filled = (_chunk(kind, content) for kind, content in chunks.items() if content)
    return b"".join([b"\x89PNG\r\n\x1a\n", *filled, _chunk(b"IEND", b"")])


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


def _chunk(kind: bytes, content: bytes) -> bytes:
    check = isal_zlib.crc32(kind + content)
    return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", check)
