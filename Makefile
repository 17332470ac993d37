PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: example app test lint docs bench

example: .venv/base
	@$(BIN)/reta fit example:caranguejos "CW ~ CL"

app: .venv/app
	@$(BIN)/reta app $(ARGS)

test: .venv/test
	$(BIN)/python -m pytest -q -n auto --dist loadfile

lint: .venv/test .venv/lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/docs
	$(BIN)/mkdocs build --strict --quiet

bench: .venv/bench
	$(BIN)/python -m compileall -q src
	$(BIN)/python -m benchmarks $(ONLY)

.venv/base: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -e .
	@touch $@

.venv/app .venv/test .venv/lint .venv/docs .venv/bench: .venv/base
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -e ".[$(@F)]"
	@touch $@
