import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture
def start_writer(address):
    """Start `writer.py` on the store, from a step and for a number of them."""
    started = []

    def start(first, count=1000):
        line = [sys.executable, Path(__file__).with_name("writer.py"), str(first), str(count)]
        started.append(subprocess.Popen([*line, *address], stdout=subprocess.PIPE, text=True))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()
