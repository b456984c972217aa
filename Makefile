# Every target sets up what it needs. `make test PYTHON=python3.13 VENV=.venv313` tries another Python.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/.ready
CLIENTS := .cache/clients
WINDOWS := .cache/windows
TOOLS := .cache/tools
# The labelled corpus is not part of this repository.
SHARED ?= ../shared
CORPUS := .cache/corpus/transcripts
# Fuzzers and large inputs, which take minutes under Wine. `SLOW_IN_WINE=` runs them too.
SLOW_IN_WINE ?= \
	tests/hosts/opencode/test_any_rows.py \
	tests/llm/backends/test_fuzz.py \
	tests/llm/test_ledger.py::test_a_backlog_stops_at_the_daily_cap \
	tests/mine/test_second_reader.py::test_the_card_that_a_change_of_mind_is_about_is_sent \
	tests/proofs/test_bad_input.py::test_no_damaged_record_hides_the_turn_after_it \
	tests/proofs/test_bad_input.py::test_no_payload_makes_the_hook_fail_or_say_anything_but_json \
	tests/reports/test_scan.py::test_a_huge_file_with_one_huge_line \
	tests/share/backup/test_any_exchange.py

.PHONY: demo test lint lint-workflows tools test-hosts test-windows test-corpus test-packaging test-release bench lock

demo: $(READY)
	$(BIN)/python scripts/demo.py

# The tests that need PowerShell or a recent git run once `make tools` has fetched them.
test: $(READY)
	CULI_TEST_PWSH=$(abspath $(wildcard $(TOOLS)/bin/pwsh)) \
		CULI_TEST_NEW_GIT=$(abspath $(wildcard $(TOOLS)/bin/git)) $(BIN)/pytest -n auto $(ARGS)

tools: $(TOOLS)/.ready

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict culi_learn
	$(BIN)/mypy --strict --platform win32 culi_learn
	$(BIN)/mypy --strict --platform darwin culi_learn
	$(BIN)/lint-imports

lint-workflows: tools
	PATH="$(abspath $(TOOLS))/bin:$$PATH" actionlint

# Linux only: the clients and the mocks run in a network namespace that has nothing but loopback.
# Keys reach the clients by timing, so a test that fails is shown, and then run once more.
test-hosts: $(READY) $(CLIENTS)/.ready
	CULI_TEST_CLIENTS=$(abspath $(CLIENTS)) PATH="$$PATH:/usr/sbin:/sbin" \
		unshare --net $$([ "$$(id -u)" = 0 ] || echo --map-root-user) \
		sh -ec 'ip link set lo up; $(BIN)/pytest -n 2 -m hosts $(ARGS) || \
			{ [ $$? = 1 ] && $(BIN)/pytest -m hosts --last-failed $(ARGS); }'

# Linux only: Windows CPython under Wine, with the wheel installed by its own pip.
test-windows: $(READY) $(WINDOWS)/.ready
	rm -rf $(WINDOWS)/wheel
	$(BIN)/uv build -q --system-certs --wheel --out-dir $(WINDOWS)/wheel
	$(WINDOWS)/run python.exe -m pip install -q --no-index --no-deps --force-reinstall \
		--find-links $(WINDOWS)/wheel culi-learn
	scripts/test_in_wine.sh $(WINDOWS) $(SLOW_IN_WINE:%=--deselect=%) $(ARGS)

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
	$(BIN)/python -m benchmarks.timely $(CORPUS) $(SHARED) .cache/stand-in/timely
	$(BIN)/python -m benchmarks.tells $(CORPUS) $(SHARED) .cache/stand-in/tells
	$(BIN)/python -m benchmarks.gen
	$(BIN)/python -m benchmarks.tidy
	$(BIN)/python -m benchmarks.scale $(CORPUS)

lock: $(READY)
	$(BIN)/uv pip compile -q --universal --all-extras --python-version 3.11 --no-header --no-annotate \
		pyproject.toml -o requirements.lock

$(READY): pyproject.toml requirements.lock
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install -q -r requirements.lock
	$(BIN)/python -m pip install -q --no-deps -e .
	touch $@

# pi needs Node 24. Both OpenCodes are called `opencode`, so the tests name each program's file.
$(CLIENTS)/.ready: tests/real_clients/package.json
	rm -rf $(CLIENTS)
	micromamba create -qy -p $(abspath $(CLIENTS))/node -c conda-forge nodejs=24 </dev/null
	cp $< $(CLIENTS)/
	cd $(CLIENTS) && PATH="$$PWD/node/bin:$$PATH" npm install --no-audit --no-fund --loglevel=error
	touch $@

$(TOOLS)/.ready:
	micromamba create -qy -p $(abspath $(TOOLS)) -c conda-forge actionlint powershell 'git>=2.45' </dev/null
	touch $@

$(WINDOWS)/.ready: scripts/set_up_wine.sh requirements.lock | $(READY)
	$< $(WINDOWS) $(BIN)
	touch $@

.cache/corpus/.ready: $(SHARED)/corpus/transcripts.tar.xz
	mkdir -p .cache/corpus
	tar -xJf $< -C .cache/corpus
	touch $@

.cache/headroom/.ready:
	$(PYTHON) -m venv .cache/headroom
	.cache/headroom/bin/python -m pip install -q headroom-ai==0.42.0
	touch $@
