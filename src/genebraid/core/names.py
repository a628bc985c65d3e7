"""Looking up many names at once."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from genebraid.core.arrays import Integers


def positions(names: pd.Series | pd.Index, known: pd.Index) -> Integers:
    """`known.get_indexer(names)`, without its cost of a Python object per name."""
    wanted, listed = (pa.array(own.values, pa.large_string()) for own in (names, known))
    return np.array(pc.index_in(wanted, listed).fill_null(-1), dtype=int)
