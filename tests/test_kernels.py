"""engine/kernels.py uses private parts of numba. These fail if a release changes them."""

import contextlib
import os
import subprocess
import sys

import numpy as np
import pytest
from numba import njit
from numba.core.errors import TypingError

from evipath.engine.kernels import helper

CHANGED = "numba has changed a private part that engine/kernels.py uses"
PROGRAM = """
import numpy as np
from evipath.engine.kernels import kernel

@kernel
def ones(size):
    return np.ones(size)

print(len(ones(3)), type(ones._cache).__name__, sum(ones.stats.cache_hits.values()))
"""


def test_a_second_process_loads_a_kernel_from_our_cache(tmp_path):
    program = tmp_path / "program.py"
    program.write_text(PROGRAM)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    for hits in 0, 1:
        run = subprocess.run(
            [sys.executable, program], env=environment, capture_output=True, text=True
        )
        assert run.stdout == f"3 _QuickCache {hits}\n", f"{CHANGED}: its cache\n{run.stderr}"


def test_a_helper_is_compiled_without_reference_counts():
    """Without them nothing can be allocated, which is how it shows."""

    def allocates(size):
        return len(np.ones(size))

    assert njit(allocates)(3) == 3
    with contextlib.suppress(TypingError):
        helper(allocates).compile("(int64,)")
        pytest.fail(f"{CHANGED}: the option _nrt")
