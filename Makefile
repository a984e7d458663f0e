PYTHON ?= python3
BIN := .venv/bin

.PHONY: app demo test lint install

app: .venv/installed
	$(BIN)/python samples/make_class.py sample-gradebook
	$(BIN)/elva app sample-gradebook $(ARGS)

demo: .venv/installed
	$(BIN)/elva score samples/recordings --out demo-results

test: .venv/installed-dev
	$(BIN)/pytest

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/installed

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@
