# Every target sets itself up, in .venv and build/. It needs Python 3.11+ and a C++20 compiler.
PYTHON ?= python3
export PATH := $(CURDIR)/.venv/bin:$(PATH)
STRIATE_TRIALS ?= 12
BIN := .venv/bin
CPP = $(shell find cpp tests/cpp examples bench -name '*.[ch]pp')
INSTALL = $(BIN)/pip install --no-build-isolation -Cbuild-dir=build/dev

.PHONY: embed sanitize sanitize-address sanitize-thread
.PHONY: demo test lint format bench install clean

demo: .venv/demo
	@echo "Compiling Striate. The first build takes a minute or two."
	$(INSTALL) --verbose --editable . -Cbuild.verbose=false
	for example in examples/demo_*.py; do $(BIN)/python $$example demo || exit 1; done

test: lint embed
	$(BIN)/ctest --test-dir build/dev --output-on-failure
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/clang-format --dry-run --Werror $(CPP)
	$(BIN)/python tools/tidy.py build/dev

# Installs the C++ library, builds an outside project on it, and compares that with Python.
embed: install
	rm -rf build/embed
	$(BIN)/cmake --install build/dev --component cpp --prefix build/embed/prefix > /dev/null
	$(BIN)/cmake -G Ninja -S examples/cpp/decompose -B build/embed \
	  -DCMAKE_PREFIX_PATH=$(CURDIR)/build/embed/prefix
	$(BIN)/cmake --build build/embed
	$(BIN)/python tools/check_example.py build/embed/decompose

# The C++ tests and the random driver. The first build is shared, which also checks its exports; to
# add a level to it, pass SANITIZED='avx2;avx512'. Threads behave alike at all SIMD levels, so the
# second has only the baseline. It is the build without FFTW.
SANITIZED ?= avx2
sanitize: sanitize-address sanitize-thread
sanitize-address: FLAGS = -Og -fsanitize=address,undefined,float-cast-overflow
sanitize-address: OPTIONS = -DBUILD_SHARED_LIBS=ON -DSTRIATE_X86_LEVELS='$(SANITIZED)' \
  -DSTRIATE_TEST_LEVELS='$(SANITIZED)'
sanitize-thread: FLAGS = -O1 -fsanitize=thread
sanitize-thread: OPTIONS = -DSTRIATE_DISPATCH=OFF -DSTRIATE_FFTW=OFF
sanitize-address sanitize-thread: .venv/build
	$(BIN)/cmake -G Ninja -B build/$@ $(OPTIONS) -DSTRIATE_TESTS=ON -DSTRIATE_PRECOMPILE=ON -DSTRIATE_UNITY=ON \
	  -DSTRIATE_APT_ROOT=$(CURDIR)/build/apt -DCMAKE_BUILD_TYPE=None \
	  -DCMAKE_CXX_FLAGS='$(FLAGS) -fno-sanitize-recover=all -g1 -D_GLIBCXX_ASSERTIONS'
	$(BIN)/cmake --build build/$@ -- --quiet
	STRIATE_TRIALS=$(STRIATE_TRIALS) $(BIN)/ctest --test-dir build/$@ --output-on-failure

bench: embed
	$(BIN)/cmake -G Ninja -S bench/cpp -B build/bench -DCMAKE_BUILD_TYPE=Release \
	  -DCMAKE_PREFIX_PATH=$(CURDIR)/build/embed/prefix
	$(BIN)/cmake --build build/bench
	$(BIN)/python bench/all.py

format: .venv/dev
	$(BIN)/ruff format
	$(BIN)/clang-format -i $(CPP)

install: .venv/dev
	$(INSTALL) --quiet --editable '.[sklearn,parquet,dask,heic,raw]' -Ccmake.define.STRIATE_TESTS=ON \
	  -Ccmake.define.STRIATE_WERROR=ON -Ccmake.define.CMAKE_EXPORT_COMPILE_COMMANDS=ON

.venv/build .venv/demo .venv/dev: .venv/%: pyproject.toml
	test -d .venv || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet 'pip>=25.1'
	@echo "Installing the $* tools into .venv"
	$(BIN)/pip install --quiet --group $*
	touch $@

clean:
	rm -rf .venv build demo
