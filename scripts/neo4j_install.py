"""Find a Java for a Neo4j version, and fetch that version's jars."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

DEFAULT_VERSION = "5.26.30"
BROWSER_VERSION = "5.24.0"

POM = """<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>evipath</groupId><artifactId>local-neo4j</artifactId><version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>{server}</version>
    </dependency>
    <dependency>
      <groupId>org.neo4j.client</groupId><artifactId>neo4j-browser</artifactId>
      <version>{browser}</version>
    </dependency>
  </dependencies>
</project>
"""


class ServerError(Exception):
    """The local server could not be installed, started or stopped."""


class MissingTool(ServerError):
    """Java or Maven is not installed."""


def chosen_version(version: str | None = None) -> str:
    version = version or os.environ.get("EVIPATH_NEO4J_VERSION") or DEFAULT_VERSION
    if not re.fullmatch(r"\d+\.\d+\.\d+", version):
        raise ServerError(f"a Neo4j version looks like {DEFAULT_VERSION}; got {version!r}")
    return version


def is_calendar_version(version: str) -> bool:
    return int(version.split(".")[0]) >= 2025


def find_java(version: str) -> Path:
    """JAVA_HOME if it is new enough, else the oldest Java that is: Neo4j lags behind Java."""
    needed = 21 if is_calendar_version(version) else 17
    named = os.environ.get("JAVA_HOME")
    if named and _java_release(Path(named, "bin/java")) >= needed:
        return Path(named, "bin/java")
    found = sorted(Path("/usr/lib/jvm").glob("*/bin/java"))
    if on_path := shutil.which("java"):
        found.append(Path(on_path))
    releases = {java: _java_release(java) for java in {path.resolve() for path in found}}
    usable = [(release, java) for java, release in releases.items() if release >= needed]
    if not usable:
        raise MissingTool(f"Neo4j {version} needs Java {needed} or later: install it")
    return min(usable)[1]


def _java_release(java: Path) -> int:
    if not os.access(java, os.X_OK):
        return 0
    answer = subprocess.run([java, "-version"], capture_output=True, text=True)
    release = re.search(r'version "(\d+)', answer.stderr)
    return int(release[1]) if release else 0


def fetch_jars(version: str) -> Path:
    """The folder of this version's jars in the user's cache, filled by Maven the first time."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "evipath/neo4j"
    jars = cache / version
    if jars.is_dir():
        return jars
    maven = shutil.which("mvn")
    if not maven:
        raise MissingTool(f"fetching Neo4j {version} needs Maven: install it")
    cache.mkdir(parents=True, exist_ok=True)
    # Filled aside and renamed, so that a fetch that is cut off leaves no half of a server.
    with tempfile.TemporaryDirectory(dir=cache) as scratch:
        Path(scratch, "pom.xml").write_text(POM.format(server=version, browser=BROWSER_VERSION))
        goal = ["dependency:copy-dependencies", "-DincludeScope=runtime", "-DoutputDirectory=lib"]
        fetch = subprocess.run(
            [maven, "--batch-mode", "--quiet", *goal], cwd=scratch, capture_output=True, text=True
        )
        if fetch.returncode:
            cause = (fetch.stdout + fetch.stderr).strip().partition("\n")[0]
            raise ServerError(f"Maven could not fetch Neo4j {version}: {cause}")
        try:
            Path(scratch, "lib").rename(jars)
        except OSError:
            if not jars.is_dir():  # Otherwise another process fetched them meanwhile.
                raise
    return jars
