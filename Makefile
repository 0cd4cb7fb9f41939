PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
# Only what is imported gets byte-compiled, on first use, so that must be allowed.
PIP = $(BIN)/pip install --quiet --no-compile
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run viz docs test test-all test-stock test-wheel lint

run: $(VENV)/.installed
	$(BIN)/lexicon-abm run --rule unsupervised --rule supervised --samples 200 --seed 1 --plot accuracy.png

viz: $(VENV)/.installed-offline
	$(BIN)/lexicon-abm viz

# Any warning fails, as for a broken link or a docstring that names no such argument.
docs: $(VENV)/.installed-docs
	$(BIN)/python docs/website/gather.py
	PYTHONPATH=docs/website $(BIN)/zensical build --clean --strict
	@echo 'To read and search it: python3 -m http.server --bind 127.0.0.1 --directory site'

test: $(VENV)/.installed-test
	$(BIN)/pytest -q -n auto --dist loadgroup -m 'not slow'

test-all: $(VENV)/.installed-test
	$(BIN)/pytest -q -n auto --dist loadgroup --compiled

# Without the compiler's shortcuts: the released runs of two rules, one on sparse rows, and the
# checks of users' code. For every test, set the variable and run `make test-all`.
ON_STOCK_NUMBA = 'tests/released/test_release_1.py::test_a_seed_gives_the_same_run[supervised]' \
  'tests/released/test_release_1.py::test_a_seed_gives_the_same_run[naming-game]' \
  tests/jit/test_arithmetic.py::test_what_fits_is_right \
  tests/jit/test_arithmetic.py::test_what_would_differ_is_refused
test-stock: $(VENV)/.installed-test
	LEXICON_ABM_STOCK_NUMBA=1 $(BIN)/pytest -q --compiled $(ON_STOCK_NUMBA)

# What depends on Mesa, Python or packaging, on a wheel that is built from the sdist and tested
# away from the package's sources.
ON_THE_WHEEL = tests/model/test_mesa.py tests/model/test_collector.py tests/model/test_edits.py \
  tests/model/test_coming_and_going.py tests/simulation/test_stuck.py tests/released tests/jit \
  tests/io/test_sources.py tests/learning/test_word_learning.py tests/app/test_browser.py \
  tests/app/test_page_and_run.py tests/app/test_using_the_pages.py tests/test_api_reference.py
test-wheel: | $(BIN)/python
	$(PIP) build
	rm -rf dist && $(BIN)/python -m build >/dev/null
	$(BIN)/pip uninstall --quiet --yes lexicon-abm
	$(PIP) "$$(echo dist/*.whl)[test]"
	away=$$(mktemp -d) && trap 'rm -rf "$$away"' EXIT \
	  && cp -r tests docs examples visualization benchmarks README.md CHANGELOG.md CITATION.cff pyproject.toml "$$away" \
	  && cd "$$away" && "$(abspath $(BIN))/pytest" -q -n auto --dist loadgroup -m 'not slow or (browser and not full)' $(ON_THE_WHEEL)

lint: $(VENV)/.installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: name one with make PYTHON=...")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: setup.cfg | $(BIN)/python
	$(PIP) --editable .
	touch $@

$(VENV)/.installed-%: setup.cfg | $(BIN)/python
	$(PIP) --editable '.[$*]'
	touch $@
