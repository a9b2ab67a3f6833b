# setup, run, test          a few Debian packages; the examples; the tests, on PoCL
# setup-all, test-all       every runtime, vendor header and tool; the wider tests on them
# test-gpu                  the tests that need an NVIDIA GPU
# corpus, fuzz              all of piglit's files against their baseline; libFuzzer on their parser
# conformance               what a backend must do, on this machine's devices; ARGS="--device=hip"
# bench                     our speed beside the peers'; ARGS=--gpu on an NVIDIA GPU
# lint, format              clang-format, clang-tidy, mypy and strict warnings

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion
PYTHON ?= python3

SOURCES := $(sort $(shell find src backends -name '*.c'))
HEADERS := $(shell find src backends -name '*.h')
EXAMPLES := $(patsubst %.c,build/%,$(sort $(wildcard examples/*.c)))

.PHONY: all setup setup-all run test test-all test-gpu corpus fuzz conformance bench lint format check-header clean
.DELETE_ON_ERROR:
# Goals run in the order given, so that `make -j setup test` sets up first.
.NOTPARALLEL:

all: gpucheck.h build/gpucheck

ASSEMBLE := awk -f scripts/assemble.awk src/interface.h $(SOURCES)
gpucheck.h: $(SOURCES) $(HEADERS) scripts/assemble.awk
	@echo "assembling $@"
	@$(ASSEMBLE) > $@

check-header:
	@$(ASSEMBLE) | cmp -s - gpucheck.h || { echo "gpucheck.h is stale: run make -B gpucheck.h"; exit 1; }

build/examples/%: examples/%.c gpucheck.h
	@mkdir -p $(@D)
	$(CC) -std=c11 $(WARNINGS) -I. $< -o $@

build/gpucheck: $(wildcard cli/*) gpucheck.h
	@mkdir -p $(@D)
	$(CC) -std=c11 $(WARNINGS) $(CFLAGS) -I. cli/main.c $(LDFLAGS) -o $@

build/conformance: $(wildcard tests/conformance/*.[ch] tests/conformance/kernels/*.h) gpucheck.h
	@mkdir -p $(@D)
	$(CC) -std=c11 $(WARNINGS) -I. $(filter %.c,$^) -o $@

setup:
	@sh scripts/setup.sh

setup-all: setup
	@sh scripts/setup-all.sh

run: $(EXAMPLES) build/gpucheck
	@set -e; for example in $(EXAMPLES); do echo "== $$example"; $$example; done
	build/gpucheck $(wildcard examples/*.cl)

test: gpucheck.h
	$(PYTHON) tests/run.py quick

test-all: gpucheck.h build/gpucheck
	$(PYTHON) tests/run.py wide

test-gpu: gpucheck.h
	$(PYTHON) tests/run.py gpu

RUNTIME ?= pocl
corpus: build/gpucheck
	$(PYTHON) tests/corpus.py $(RUNTIME)

FUZZ_SECONDS ?= 600
PARSER := $(filter-out %/run.c %/collect.c,$(filter src/clfile/% src/base/% src/os/% src/verify/%,$(SOURCES)))
build/fuzz/clfile: tests/fuzz/clfile.c $(PARSER) $(HEADERS)
	@mkdir -p $@.corpus
	clang -std=c11 -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -I. $< $(PARSER) -o $@

fuzz: build/fuzz/clfile
	$< -max_total_time=$(FUZZ_SECONDS) -max_len=2048 -timeout=5 -artifact_prefix=$<- $<.corpus tests/fuzz \
		.deps/piglit/tests/cl/program

bench: gpucheck.h
	$(PYTHON) bench/table.py $(ARGS)

conformance: build/conformance
	build/conformance $(ARGS)

lint: gpucheck.h
	$(PYTHON) scripts/lint.py

format:
	$(PYTHON) scripts/lint.py --format

clean:
	rm -rf build
