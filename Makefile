PYTHON ?= python3
BIN := .venv/bin
PEER := benchmarks/.venv
# Each stamp stands for more of the lock file: what a run needs, then the optional features, then the test tools.
READY := .venv/.ready
FEATURES := .venv/.features
TOOLS := .venv/.tools
INSTALL := $(BIN)/pip install --quiet --constraint requirements.lock --no-build-isolation

.PHONY: generated install run test lint bench s3-server

run: $(READY)
	$(BIN)/core run

install: $(FEATURES)

# With micromamba at hand, the store is tested on a real S3 server too.
test: lint $(if $(shell command -v micromamba),s3-server)
	$(BIN)/pytest -n 2 --dist loadfile

generated: $(TOOLS)
	$(BIN)/python -m tests.generated

lint: $(TOOLS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

s3-server: .venv/seaweedfs/bin/weed

.venv/seaweedfs/bin/weed: | $(READY)
	micromamba create --quiet --yes --prefix $(CURDIR)/.venv/seaweedfs --channel conda-forge 'seaweedfs>=4.18'

# ONLY=NAME runs one row. Stale bytecode would be counted in every cold start.
bench: $(TOOLS) $(if $(filter throughput target,$(or $(ONLY),throughput)),$(PEER)/.ready)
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
	$(INSTALL) editables hatchling
	$(INSTALL) --editable .
	$(BIN)/python -m compileall -q core_runtime core_pipelines
	touch $@

$(FEATURES): $(READY)
	$(INSTALL) --editable '.[documents,encoder]'
	touch $@

$(TOOLS): $(READY)
	$(BIN)/pip install --quiet --requirement requirements.lock
	touch $@
