PYTHON ?= python3
BIN := .venv/bin
# One thread each, or the two test processes fight for the cores.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2

.PHONY: run test test-slow test-models lint wheel

run: .venv/.installed
	$(BIN)/dyslexcore app

# Its runs are so small that a second worker would only spend its time loading torch.
test: .venv/.installed-dev
	LOKY_MAX_CPU_COUNT=1 $(PYTEST) -m "not slow and not models" --dist loadfile

test-slow: .venv/.installed-dev
	$(PYTEST) -m slow --dist worksteal

# Downloads about 2 GB of language models once, and needs the spaCy pipeline zh_core_web_sm.
test-models: .venv/.installed-dev
	$(BIN)/pytest -m models

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

wheel: .venv/.installed-dev
	$(BIN)/python -m build --wheel

.venv/.installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -r requirements.txt
	$(BIN)/pip install --no-deps --editable .
	touch $@

.venv/.installed-dev: .venv/.installed requirements-dev.txt
	$(BIN)/pip install -r requirements-dev.txt
	touch $@
