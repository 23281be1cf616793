PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: book test lint sync benchmarks record clean

book: $(INSTALLED)
	@$(BIN)/memrnn book $(ARGS)

test: $(INSTALLED)
	$(BIN)/pytest $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# After editing a chapter's .py, which is the source.
sync: $(INSTALLED)
	$(BIN)/python scripts/sync_notebooks.py

benchmarks: $(INSTALLED)
	for name in training indicators projection runner scale book; do $(BIN)/python benchmarks/$$name.py || exit 1; done

# Makes the planned results that data/ lacks, ships them, and updates the README from them.
record: $(INSTALLED)
	$(BIN)/memrnn reproduce --missing --export data $(ARGS)
	$(BIN)/python scripts/update_readme.py

clean:
	rm -rf _build

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[test]"
	touch $@
