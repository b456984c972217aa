# Every target sets up what it needs. `make test PYTHON=python3.13 VENV=.venv313` tries another Python.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/.ready
CLIENTS := .cache/clients
# The labelled corpus is not part of this repository.
SHARED ?= ../shared
CORPUS := .cache/corpus/transcripts

.PHONY: demo test lint test-hosts test-corpus test-packaging test-release bench lock

demo: $(READY)
	$(BIN)/python scripts/demo.py

test: $(READY)
	$(BIN)/pytest -n auto

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict culi_learn
	$(BIN)/lint-imports

# Linux only: the clients and the mocks run in a network namespace that has nothing but loopback.
test-hosts: $(READY) $(CLIENTS)/.ready
	CULI_TEST_CLIENTS=$(abspath $(CLIENTS)) PATH="$$PATH:/usr/sbin:/sbin" \
		unshare --net $$([ "$$(id -u)" = 0 ] || echo --map-root-user) \
		sh -c 'ip link set lo up && exec $(BIN)/pytest -m hosts $(ARGS)'

test-corpus: $(READY) .cache/corpus/.ready
	CULI_TEST_SHARED=$(abspath $(SHARED)) $(BIN)/pytest -m corpus -rP

# The git URL installs what is committed.
test-packaging: $(READY)
	$(BIN)/python scripts/check_packaging.py

test-release: $(READY)
	$(BIN)/python -m scripts.check_release

bench: test-corpus .cache/headroom/.ready
	$(BIN)/python -m benchmarks.scan $(CORPUS) $(SHARED) .cache/headroom/bin/python
	$(BIN)/python -m benchmarks.hooks
	$(BIN)/python -m benchmarks.gen
	$(BIN)/python -m benchmarks.scale $(CORPUS)

lock: $(READY)
	$(BIN)/uv pip compile -q --universal --all-extras --python-version 3.11 --no-header --no-annotate \
		pyproject.toml -o requirements.lock

$(READY): pyproject.toml requirements.lock
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install -q -r requirements.lock
	$(BIN)/python -m pip install -q --no-deps -e .
	touch $@

$(CLIENTS)/.ready: tests/real_clients/package.json
	mkdir -p $(CLIENTS)
	cp $< $(CLIENTS)/
	cd $(CLIENTS) && npm install --no-audit --no-fund --loglevel=error
	touch $@

.cache/corpus/.ready: $(SHARED)/corpus/transcripts.tar.xz
	mkdir -p .cache/corpus
	tar -xJf $< -C .cache/corpus
	touch $@

.cache/headroom/.ready:
	$(PYTHON) -m venv .cache/headroom
	.cache/headroom/bin/python -m pip install -q headroom-ai==0.42.0
	touch $@
