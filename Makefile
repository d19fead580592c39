PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
PEER := benchmarks/.venv

.PHONY: generated install run test lint bench

run: $(READY)
	$(BIN)/core run

install: $(READY)

test: lint
	$(BIN)/pytest -n 2 --dist loadfile

generated: $(READY)
	$(BIN)/python -m tests.generated

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# ONLY=NAME runs one row. Stale bytecode would be counted in every cold start.
bench: $(READY) $(if $(filter throughput target,$(or $(ONLY),throughput)),$(PEER)/.ready)
	$(BIN)/python -m compileall -q core_runtime core_pipelines
	$(BIN)/python benchmarks/speed.py $(addprefix --only ,$(ONLY))

# Inspect AI, the peer, has an environment of its own, so that its pins never meet the product's.
$(PEER)/.ready: benchmarks/requirements.lock | $(READY)
	$(BIN)/python -m venv --clear $(PEER)
	$(PEER)/bin/pip install --quiet --requirement $<
	touch $@

$(READY): requirements.lock pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "CORE needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.lock
	$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable .
	$(BIN)/python -m compileall -q core_runtime core_pipelines
	touch $@
