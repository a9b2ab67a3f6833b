# setup, run, test          a few Debian packages; the examples; the tests, on PoCL
# setup-all, test-all       every runtime, vendor header and tool; the wider tests on them
# test-gpu                  the tests that need an NVIDIA GPU
# lint, format              clang-format, clang-tidy, mypy and strict warnings

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion
PYTHON ?= python3

SOURCES := $(sort $(shell find src backends -name '*.c'))
HEADERS := $(shell find src backends -name '*.h')
EXAMPLES := $(patsubst %.c,build/%,$(sort $(wildcard examples/*.c)))

.PHONY: all setup setup-all run test test-all test-gpu lint format check-header clean
.DELETE_ON_ERROR:
# Goals run in the order given, so that `make -j setup test` sets up first.
.NOTPARALLEL:

all: gpucheck.h

ASSEMBLE := awk -f scripts/assemble.awk src/interface.h $(SOURCES)
gpucheck.h: $(SOURCES) $(HEADERS) scripts/assemble.awk
	@echo "assembling $@"
	@$(ASSEMBLE) > $@

check-header:
	@$(ASSEMBLE) | cmp -s - gpucheck.h || { echo "gpucheck.h is stale: run make -B gpucheck.h"; exit 1; }

build/examples/%: examples/%.c gpucheck.h
	@mkdir -p $(@D)
	$(CC) -std=c11 $(WARNINGS) -I. $< -o $@

setup:
	@sh scripts/setup.sh

setup-all: setup
	@sh scripts/setup-all.sh

run: $(EXAMPLES)
	@set -e; for example in $^; do echo "== $$example"; $$example; done

test: gpucheck.h
	$(PYTHON) tests/run.py quick

test-all: gpucheck.h
	$(PYTHON) tests/run.py wide

test-gpu: gpucheck.h
	$(PYTHON) tests/run.py gpu

lint: gpucheck.h
	$(PYTHON) scripts/lint.py

format:
	$(PYTHON) scripts/lint.py --format

clean:
	rm -rf build
