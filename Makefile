PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check
DEMO_STORE := build/demo.evipath
NEO4J_FOLDER := build/neo4j
LOWEST := build/lowest

.PHONY: demo serve neo4j neo4j-stop test test-long test-neo4j-2026 test-lowest lint constraints

demo: .venv/installed
	mkdir -p $(dir $(DEMO_STORE))
	$(BIN)/evipath load $(DEMO_STORE) evipath/demo
	$(BIN)/evipath classify $(DEMO_STORE)
	$(BIN)/evipath explain $(DEMO_STORE) p07

serve: .venv/installed-serve
	mkdir -p $(dir $(DEMO_STORE))
	$(BIN)/evipath load $(DEMO_STORE) evipath/demo
	$(BIN)/evipath serve $(DEMO_STORE) $(if $(PORT),--port $(PORT))

neo4j: .venv/installed
	@$(BIN)/python -m scripts.neo4j_demo start "$(NEO4J_FOLDER)" \
		$(if $(BOLT_PORT),--bolt-port $(BOLT_PORT)) $(if $(HTTP_PORT),--http-port $(HTTP_PORT))

neo4j-stop: | $(BIN)/pip
	@$(BIN)/python -m scripts.neo4j_demo stop "$(NEO4J_FOLDER)"

test: .venv/installed-dev
	$(BIN)/python -m pytest -n 2 --dist loadfile

test-long: .venv/installed-dev
	EVIPATH_KILLS=50 $(BIN)/python -m pytest tests/faults

# CI=true, because a run that skipped the server would show nothing about this version.
test-neo4j-2026: .venv/installed-dev
	CI=true EVIPATH_NEO4J_VERSION=2026.08.1 $(BIN)/python -m pytest -n 2 --dist loadfile

# The oldest release of each library that pyproject.toml allows.
test-lowest: | $(BIN)/pip
	$(INSTALL) uv
	$(BIN)/uv venv --quiet --clear --python 3.11 $(LOWEST)
	$(BIN)/uv pip install --quiet --python $(LOWEST) --resolution lowest-direct -e .
	$(BIN)/uv pip install --quiet --python $(LOWEST) pytest hypothesis 'pandas==2.2.2' scikit-learn
	$(LOWEST)/bin/python -m pytest tests/loaders tests/exports -k 'not neo4j'
	$(LOWEST)/bin/evipath load $(LOWEST)/demo.evipath evipath/demo
	$(LOWEST)/bin/evipath classify $(LOWEST)/demo.evipath

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/mypy evipath scripts

# Resolved for the oldest supported Python, because newer releases of a library may drop it,
# and for every system, because Intel Macs need an older numba.
constraints: | $(BIN)/pip
	$(INSTALL) uv
	$(BIN)/uv pip compile pyproject.toml --quiet --upgrade --extra dev --python-version 3.11 \
		--universal --no-header --no-annotate --output-file constraints.txt

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("evipath needs Python 3.11 or later: name one, as in make PYTHON=python3.12")'
	@$(PYTHON) -c 'import platform, sys; (sys.platform, platform.machine()) != ("darwin", "x86_64") or sys.version_info < (3, 14) or sys.exit("on an Intel Mac, numba needs Python 3.11 to 3.13: name one, as in make PYTHON=python3.13")'
	$(PYTHON) -m venv --clear .venv

# Stamp files keep pip, and so the network, out of every run after the first.
.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) -c constraints.txt -e .
	@touch $@

.venv/installed-serve: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) -c constraints.txt -e '.[serve]'
	@touch .venv/installed $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) -c constraints.txt -e '.[dev]'
	@touch .venv/installed $@
