PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint benchmark install

demo: install
	$(BIN)/snakemake --quiet rules
	@echo "The report: $(CURDIR)/results/report.html"

test: install
	$(BIN)/pytest -n auto --dist loadgroup

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/snakefmt --check Snakefile workflow/rules
	$(BIN)/mypy

benchmark: install
	$(BIN)/python -m benchmarks

install: .venv/installed

.venv/installed: pyproject.toml envs/requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "vocalmark needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement envs/requirements.txt --editable '.[dev]'
	touch $@
