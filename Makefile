PYTHON ?= python3
BIN := .venv/bin
PEER := benchmarks/.venv
# Each stamp stands for more of the lock file: what a run needs, then the optional features, then the test tools.
READY := .venv/.ready
FEATURES := .venv/.features
TOOLS := .venv/.tools
# pip would compile on one core. Without bytecode, each start is slow wherever Python may not write it.
PIP := $(BIN)/pip install --quiet --no-compile
INSTALL := $(PIP) --constraint requirements.lock --no-build-isolation
COMPILE := $(BIN)/python -m compileall -qq -j 0 -x '/(tests|testing)/' .venv/lib core_runtime core_pipelines

.PHONY: generated install run test test-slow lint bench s3-server

run: $(READY)
	$(BIN)/core run

install: $(FEATURES)

# With micromamba at hand, the store is tested on a real S3 server too.
S3 := $(if $(shell command -v micromamba),s3-server)

test: lint $(S3)
	$(BIN)/pytest -n 2 --dist loadfile -m "not slow"

test-slow: $(TOOLS) $(S3)
	$(BIN)/pytest -n 2 --dist loadfile -m slow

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
	$(COMPILE)
	touch $@

$(FEATURES): $(READY)
	$(INSTALL) --editable '.[documents,encoder,judge]'
	$(COMPILE)
	touch $@

$(TOOLS): $(READY)
	$(PIP) --requirement requirements.lock
	$(COMPILE)
	touch $@
