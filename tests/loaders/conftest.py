import pytest

from evipath.loaders import LoadOptions, read


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def load():
    return lambda *sources, **options: read(sources, LoadOptions(**options))
