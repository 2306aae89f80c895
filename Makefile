PYTHON ?= $(shell for p in python3 python3.13 python3.12 python3.11 python; do \
	$$p -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$p && break; done)
BIN := .venv/bin
PORT ?= 8000
# The tests start hundreds of processes, each of which would compile the source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test check install models browser

# The demo keeps its data in the checkout, away from real studies.
demo: install
	TAGPOOL_DATA_DIR="$${TAGPOOL_DATA_DIR:-.demo}" $(BIN)/tagpool demo --port $(PORT) $(ARGS)

test: .venv/.dev browser
	.ci/with-postgres $(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder $(ARGS)

check: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/pytest --quiet tests/test_layers.py
	TAGPOOL_DATA_DIR=.venv/data $(BIN)/mypy
	TAGPOOL_DATA_DIR=.venv/data $(BIN)/tagpool makemigrations --check --dry-run

install: .venv/.installed

# Adds the image models, whose tests are skipped without them. With a GPU's libraries it is 6 GB.
models: .venv/.installed
	$(BIN)/pip install --quiet --editable '.[models]'

# Without a browser the tests still run, and name those that they skip.
browser: .venv/.dev
	@[ -n "$$TAGPOOL_CHROMIUM" ] || command -v chromium-headless-shell >/dev/null || command -v chromium >/dev/null \
		|| command -v chromium-browser >/dev/null || command -v google-chrome >/dev/null \
		|| $(BIN)/playwright install chromium \
		|| echo "No Chromium could be had, so the browser tests will be skipped."

$(BIN)/pip:
	@[ -n "$(PYTHON)" ] || { echo "Tagpool needs Python 3.11 or later. Name yours: make PYTHON=/path/to/python"; exit 1; }
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml requirements.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.dev: requirements-dev.txt .venv/.installed
	$(BIN)/pip install --quiet --editable '.[heic,s3]' --requirement requirements-dev.txt
	touch $@
