# Every target sets itself up, in .venv and build/. It needs Python 3.11+ and a C++20 compiler.
PYTHON ?= python3
export PATH := $(CURDIR)/.venv/bin:$(PATH)
BIN := .venv/bin
CPP = $(shell find cpp tests/cpp examples bench -name '*.[ch]pp')
INSTALL = $(BIN)/pip install --quiet --no-build-isolation -Cbuild-dir=build/dev

.PHONY: demo test lint format bench install clean

demo: .venv/demo
	$(INSTALL) --editable .
	for example in examples/demo_*.py; do $(BIN)/python $$example demo || exit 1; done

test: lint
	$(BIN)/ctest --test-dir build/dev --output-on-failure
	$(BIN)/pytest

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/clang-format --dry-run --Werror $(CPP)
	$(BIN)/python tools/tidy.py build/dev

format: .venv/dev
	$(BIN)/ruff format
	$(BIN)/clang-format -i $(CPP)

install: .venv/dev
	$(INSTALL) --editable '.[sklearn,parquet,dask]' -Ccmake.define.STRIATE_TESTS=ON \
	  -Ccmake.define.STRIATE_WERROR=ON -Ccmake.define.CMAKE_EXPORT_COMPILE_COMMANDS=ON

.venv/demo .venv/dev: .venv/%: pyproject.toml
	test -d .venv || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet 'pip>=25.1'
	$(BIN)/pip install --quiet --group $*
	touch $@

clean:
	rm -rf .venv build demo
