PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
PARALLEL := --numprocesses auto --maxprocesses 8 --dist loadfile

.PHONY: install demo test test-slow test-services lint docs wheel bench chaos pins
install: $(INSTALLED)

# Bytecode is compiled now, because without it each first import of Airflow takes seconds longer.
$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Verdag needs Python 3.11 or later: make PYTHON=python3.11")'
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

demo: export VERDAG_HOME = $(CURDIR)/.venv/demo
demo: install
	@printf '\n=== A healthy run\n\n'
	$(BIN)/verdag run examples/orders.py
	@printf '\n=== A false green: the run is a success, and Verdag exits with 2\n\n'
	$(BIN)/verdag run examples/orders.py --conf '{"feed": "corrupt"}'; test $$? -eq 2

test: install
	$(BIN)/pytest $(PARALLEL) -m 'not slow and not service'
	@echo 'Left out: the slow tests (make test-slow), and those that need PostgreSQL, Redis, Chromium, Kubernetes'
	@echo 'or a real Airflow (make test-services).'

test-slow: install
	$(BIN)/pytest $(PARALLEL) -m 'slow and not service'

test-services: install
	$(BIN)/pytest -rs -m service

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: install
	$(BIN)/python -m scripts.generate_docs

wheel: install
	scripts/check_wheel.sh

bench: install
	$(BIN)/python -m benchmarks.speed
	$(BIN)/python -m benchmarks.growth

chaos: install
	$(BIN)/python -m benchmarks.chaos

pins:
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --output-file constraints.txt --quiet
