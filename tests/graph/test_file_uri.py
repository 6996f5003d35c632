import sqlite3
from contextlib import closing
from pathlib import PurePosixPath, PureWindowsPath

import pytest

from evipath.graph.sqlite.database import file_uri


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (PureWindowsPath(r"\\server\share\my review.db"), "file:////server/share/my%20review.db"),
        (PureWindowsPath(r"\\?\UNC\server\share\a.db"), "file:////server/share/a.db"),
        (PureWindowsPath(r"\\?\C:\data\a.db"), "file:///C:/data/a.db"),
        (PureWindowsPath(r"C:\data\a#1.db"), "file:///C:/data/a%231.db"),
        (PurePosixPath("/data/é?%.db"), "file:///data/%C3%A9%3F%25.db"),
    ],
)
def test_a_uri_names_no_host(path, uri):
    assert file_uri(path) == uri


def test_sqlite_opens_a_path_of_the_network_form(tmp_path):
    path = PureWindowsPath(f"/{tmp_path}/a.db")
    assert path.drive.startswith("\\\\")
    with closing(sqlite3.connect(file_uri(path), uri=True)) as connection:
        connection.execute("CREATE TABLE t (a)")
    assert (tmp_path / "a.db").exists()
