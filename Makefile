PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check
DEMO_STORE := build/demo.evipath

.PHONY: demo test lint constraints

demo: .venv/installed
	mkdir -p $(dir $(DEMO_STORE))
	$(BIN)/evipath load $(DEMO_STORE) evipath/demo
	$(BIN)/evipath classify $(DEMO_STORE)
	$(BIN)/evipath explain $(DEMO_STORE) p07

test: .venv/installed-dev
	$(BIN)/python -m pytest

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy evipath

# Resolved for the oldest supported Python, because newer releases of a library may drop it.
constraints: | $(BIN)/pip
	$(INSTALL) uv
	$(BIN)/uv pip compile pyproject.toml --quiet --upgrade --all-extras --python-version 3.11 \
		--no-header --no-annotate --output-file constraints.txt

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("evipath needs Python 3.11 or later: name one, as in make PYTHON=python3.12")'
	$(PYTHON) -m venv --clear .venv

# Stamp files keep pip, and so the network, out of every run after the first.
.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) -c constraints.txt -e .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) -c constraints.txt -e '.[dev]'
	@touch .venv/installed $@
