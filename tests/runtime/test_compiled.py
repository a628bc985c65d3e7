import os
import subprocess
import sys

import numba

from genebraid.runtime.compiled import _KNOWN_CACHES

PROGRAM = """
from genebraid.runtime.compiled import kernel

print(kernel(lambda number: number + 1)(1))
"""


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    # A file in each folder's place stops even the superuser.
    for name in ("__pycache__", "home"):
        (tmp_path / name).touch()
    (tmp_path / "program.py").write_text(PROGRAM)
    homes = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(tmp_path / "home"))
    done = subprocess.run(
        [sys.executable, tmp_path / "program.py"],
        env=os.environ | homes,
        capture_output=True,
        text=True,
    )
    assert done.stdout == "2\n", done.stderr


CACHED = """
import sys

import numpy as np

from genebraid.runtime.compiled import kernel

square = kernel(lambda table: np.dot(table, table.T) + np.sort(np.exp(table[0]))[0])
print(square(np.array([[0.0, 1.0], [2.0, 3.0]])).tolist(), "numba.np.arraymath" in sys.modules)
"""


def test_cached_kernels_load_without_the_compiler(tmp_path):
    (tmp_path / "program.py").write_text(CACHED)
    first, second = (
        subprocess.check_output([sys.executable, tmp_path / "program.py"], text=True).strip()
        for _ in range(2)
    )
    assert first == "[[2.0, 4.0], [4.0, 14.0]] True"
    assert second == f"[[2.0, 4.0], [4.0, 14.0]] {numba.version_info.short not in _KNOWN_CACHES}"
