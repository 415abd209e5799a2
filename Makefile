PYTHON ?= python3
BIN := .venv/bin
PYTEST_FLAGS ?= -n auto

.PHONY: run test lint bench screenshots

run: .venv/.app
	@$(BIN)/council $(ARGS)

test: .venv/.dev
	$(BIN)/pytest $(PYTEST_FLAGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.dev
	$(BIN)/python -m benchmarks.screen $(ARGS)

screenshots: .venv/.dev
	$(BIN)/python -m scripts.screenshots $(ARGS)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "council-tui needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

# Where the embedded model has no wheel, the app is installed without it, and says so when it is wanted.
.venv/.app: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --only-binary mistralrs --editable '.[embedded]' || $(BIN)/pip install --quiet --editable .
	@touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@
