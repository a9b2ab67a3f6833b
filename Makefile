# setup, run, test          a few Debian packages; the examples; the tests, on PoCL
# setup-all, test-all       every runtime, vendor header and tool; the wider tests on them
# test-gpu                  the tests that need an NVIDIA GPU
# corpus, fuzz              all of piglit's files against their baseline; libFuzzer on their parser
# fuzz-npy                  libFuzzer on the reader of NumPy's files
# conformance               what a backend must do, on this machine's devices; ARGS="--device=hip"
# bench                     our speed beside the peers'; ARGS=--gpu on an NVIDIA GPU
# install, dist             into PREFIX (/usr/local), below DESTDIR; a source archive, in build/
# slim                      build/slim/gpucheck.h, a header with parts taken out: WITHOUT="CUDA HIP WINDOWS"
# lint, format              clang-format, clang-tidy, mypy and strict warnings

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion
LDLIBS ?= -ldl -lpthread
PYTHON ?= python3
COMPILE = $(CC) -std=c11 $(WARNINGS) $(CFLAGS) -I.

SOURCES := $(sort $(shell find src backends -name '*.c'))
HEADERS := $(sort $(shell find include src backends -name '*.h'))

.PHONY: all setup setup-all run test test-all test-gpu corpus fuzz conformance bench lint format check-header clean
.PHONY: slim fuzz-npy install dist
.DELETE_ON_ERROR:
# Goals run in the order given, so that `make -j setup test` sets up first.
.NOTPARALLEL:

all: gpucheck.h build/gpucheck

ASSEMBLE = awk -v sum="$$(cat $(SOURCES) $(HEADERS) | cksum)" -v without="$(1)" -f scripts/assemble.awk \
	src/map.txt include/interface.h $(SOURCES)
gpucheck.h: $(SOURCES) $(HEADERS) src/map.txt scripts/assemble.awk
	@echo "assembling $@"
	@$(ASSEMBLE) > $@

slim:
	@mkdir -p build/slim
	@$(call ASSEMBLE,$(WITHOUT)) > build/slim/new.h
	@mv build/slim/new.h build/slim/gpucheck.h
	@wc -l build/slim/gpucheck.h

check-header:
	@$(ASSEMBLE) | cmp -s - gpucheck.h || { echo "gpucheck.h is stale: run make -B gpucheck.h"; exit 1; }

# The implementation takes nearly all of a program's time to compile, so the examples share the gpucheck program's.
build/implementation.o: cli/implementation.c gpucheck.h
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

LINK_EXAMPLE = $(COMPILE) -DGPUC_IMPLEMENTED $(filter %.c %.o,$^) $(LDFLAGS) $(LDLIBS) -lm -o $@
build/examples/%: examples/%.c $(wildcard examples/accuracy/*.h) build/implementation.o
	@mkdir -p $(@D)
	$(LINK_EXAMPLE)

# As one program the examples take half as long, since a driver's compiler is slow to start.
build/examples/all: $(sort $(wildcard examples/*.c)) build/implementation.o
	@mkdir -p $(@D)
	$(COMPILE) -DGPUC_IMPLEMENTED -c packaging/main.c -o $@.o
	$(LINK_EXAMPLE) -DGPUC_HAS_MAIN $@.o

build/gpucheck: $(filter-out cli/implementation.c,$(wildcard cli/*)) build/implementation.o
	$(COMPILE) $(filter %.c %.o,$^) $(LDFLAGS) $(LDLIBS) -o $@

# One of its tests finds an include folder by __FILE__, which must hold from any working folder.
build/conformance: $(wildcard tests/conformance/*.[ch] tests/conformance/kernels/*.h) gpucheck.h
	@mkdir -p $(@D)
	$(CC) -std=c11 $(WARNINGS) -I. $(addprefix "$$PWD"/,$(filter %.c,$^)) -o $@

VERSION = $(shell awk '/^.define GPUCHECK_VERSION_[A-Z]+ / { printf "%s%s", dot, $$3; dot = "." }' include/interface.h)
PREFIX ?= /usr/local
INSTALLED = $(DESTDIR)$(PREFIX)

build/packaging/%: packaging/%.in include/interface.h
	@mkdir -p $(@D)
	sed 's/@VERSION@/$(VERSION)/' $< > $@

# EMULATOR runs a program that was built for another processor.
build/gpucheck.1: build/gpucheck packaging/manual.awk
	$(EMULATOR) $< --help | awk -v version=$(VERSION) -f packaging/manual.awk > $@

install: build/gpucheck build/gpucheck.1 build/packaging/gpucheck.pc build/packaging/gpucheck-config-version.cmake
	install -D -m 755 -t "$(INSTALLED)/bin" build/gpucheck
	install -D -m 644 -t "$(INSTALLED)/include" gpucheck.h
	install -D -m 644 -t "$(INSTALLED)/share/man/man1" build/gpucheck.1
	install -D -m 644 -t "$(INSTALLED)/share/pkgconfig" build/packaging/gpucheck.pc
	install -D -m 644 -t "$(INSTALLED)/share/cmake/gpucheck" packaging/*.cmake packaging/main.c \
		build/packaging/*.cmake

# The files that git tracks, as they are now. The same files and commit give the same bytes.
dist: gpucheck.h
	@mkdir -p build
	git ls-files -z > build/dist-files
	tar -c -z -f build/gpucheck-$(VERSION).tar.gz --null -T build/dist-files --transform='s,^,gpucheck-$(VERSION)/,S' \
		--owner=0 --group=0 --numeric-owner --mode=go=rX,u+w --mtime=@$$(git log -1 --format=%ct)

setup:
	@sh scripts/setup.sh

setup-all: setup
	@sh scripts/setup-all.sh

run: build/examples/all build/examples/accuracy/math build/gpucheck
	build/examples/all
	build/examples/accuracy/math --filter=float.sin:double.exp --inputs=100000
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
PARSER := $(filter-out %/files/run.c %/collect.c src/os/windows/%,$(filter src/parts/files/% src/base/% src/os/% src/verify/%,$(SOURCES)))
build/fuzz/%: tests/fuzz/%.c $(PARSER) $(HEADERS)
	@mkdir -p $@.corpus
	clang -std=c11 -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -I. $< $(PARSER) -o $@

fuzz: build/fuzz/clfile
	$< -max_total_time=$(FUZZ_SECONDS) -max_len=2048 -timeout=5 -artifact_prefix=$<- $<.corpus tests/fuzz \
		.deps/piglit/tests/cl/program

bench: build/gpucheck
	$(PYTHON) bench/table.py $(ARGS)

fuzz-npy: build/fuzz/npy
	printf '\223NUMPY\1\0\65\0%s1234' '{"descr":">i2","fortran_order":True,"shape":(1,2,)}  ' > $<.corpus/seed
	$< -max_total_time=$(FUZZ_SECONDS) -max_len=512 -timeout=5 -artifact_prefix=$<- $<.corpus

conformance: build/conformance
	build/conformance $(ARGS)

lint: gpucheck.h
	$(PYTHON) scripts/lint.py

format:
	$(PYTHON) scripts/lint.py --format

clean:
	rm -rf build
