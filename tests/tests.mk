# Tests, lint and the demo. Included at the end of the Makefile.
#
#   make test-quick
#   make test-unit FILES=tests/unit/NAME_test.c
#   make test-cli  FILES=tests/cli/NAME.bats FILTER=REGEX
#   make test-e2e  FILES=tests/e2e/NAME.bats FILTER=REGEX ENGINES="docker podman" TEST_USER=NAME
#   make test-vm   TEST_USER=NAME FILES=... FILTER=... ENGINES=...
#   make test-buildx TEST_USER=NAME FILES=... FILTER=...
#   make test-arm64
#   make bench     ROUNDS=21 FILTER=REGEX ENGINES=... TEST_USER=...
#   make stress    SANDBOXES=100 ENGINES=... TEST_USER=...
#
# TEST_JOBS is how many files run at a time. With SAGENT_BUILDKIT_ARCHIVE=/absolute/path, the end-to-end tests also cover BuildKit.

.PHONY: test test-quick test-unit test-cli test-e2e test-vm test-buildx test-arm64 unit-programs
.PHONY: demo bench stress fuzz
.PHONY: lint lint-format lint-tidy lint-werror lint-cppcheck lint-shell lint-python lint-macos lint-cycles lint-release

JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
SUBMAKE_FLAGS = --no-print-directory $(if $(findstring jobserver,$(MAKEFLAGS)),,-j$(JOBS))
WITH_BUILD = BUILD_DIR='$(abspath $(BUILD))'
RUN_TESTS = $(WITH_BUILD) FILES='$(FILES)' FILTER='$(FILTER)' ENGINES='$(ENGINES)' TEST_USER='$(TEST_USER)' \
	tests/support/run-tests.sh

# The build is a sub-make, so that it sees the libraries that deps.sh has just installed.
test:
	@src/tools/deps.sh test
	@$(MAKE) $(SUBMAKE_FLAGS) all unit-programs
	@$(RUN_TESTS) unit cli e2e

test-unit: unit-programs
	@$(RUN_TESTS) unit

test-quick: all unit-programs
	@QUICK=1 $(RUN_TESTS) unit cli

test-cli test-e2e: test-%: all
	@$(RUN_TESTS) $*

test-vm test-buildx:
	@src/tools/deps.sh vm
	@$(MAKE) $(SUBMAKE_FLAGS) all
	@$(WITH_BUILD) FILES='$(FILES)' FILTER='$(FILTER)' ENGINES='$(ENGINES)' TEST_USER='$(TEST_USER)' \
		tests/vm/run.sh $(if $(filter test-buildx,$@),--native)

test-arm64:
	@src/tools/deps.sh test
	@FILES='$(FILES)' FILTER='$(FILTER)' tests/support/arm64.sh

demo:
	@src/tools/deps.sh run
	@$(MAKE) $(SUBMAKE_FLAGS) all
	@$(WITH_BUILD) tests/support/demo.sh

bench stress: all
	@for engine in $(or $(ENGINES),auto); do \
		$(WITH_BUILD) $(if $(TEST_USER),tests/support/as-user.sh '$(TEST_USER)') tests/bench/$@.sh $$engine || exit; \
	done

# Unit tests: one program for each *_test.c; any other C file beside them is linked into all.

SANITIZE = -g -O1 -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all
CMOCKA_CFLAGS = $(shell pkg-config --cflags cmocka)
CMOCKA_LIBS = $(shell pkg-config --libs cmocka)
UNIT_TESTS := $(wildcard tests/unit/*_test.c)
UNIT_SHARED := $(LIB_SOURCES) $(filter-out $(UNIT_TESTS),$(wildcard tests/unit/*.c))
UNIT_PROGRAMS := $(UNIT_TESTS:tests/unit/%.c=$(BUILD)/unit/%)
sanitized = $(1:%.c=$(BUILD)/sanitized/%.o)

unit-programs: $(UNIT_PROGRAMS)

$(UNIT_PROGRAMS): $(BUILD)/unit/%: $(call sanitized,tests/unit/%.c $(UNIT_SHARED))
	@mkdir -p $(@D)
	@echo "  LINK $@"
	@$(CC) $(SANITIZE) -o $@ $^ $(LIBS) $(CMOCKA_LIBS)

$(call sanitized,$(UNIT_TESTS) $(UNIT_SHARED)): $(BUILD)/sanitized/%.o: %.c Makefile
	@mkdir -p $(@D)
	@$(CC) $(ALL_CPPFLAGS) -U_FORTIFY_SOURCE $(CMOCKA_CFLAGS) $(WARNINGS) $(SANITIZE) -MMD -MP -c -o $@ $<

-include $(patsubst %.o,%.d,$(call sanitized,$(UNIT_TESTS) $(UNIT_SHARED)))

# Fuzzing: one program for each *_fuzz.c. FUZZ holds libFuzzer's options, and TARGETS picks programs.

FUZZ ?= -max_total_time=600
FUZZ_CC ?= clang
TARGETS ?= $(patsubst tests/fuzz/%_fuzz.c,%,$(wildcard tests/fuzz/*_fuzz.c))
fuzzed = $(patsubst %.c,$(BUILD)/fuzzed/%.o,$(1))
FUZZ_OBJECTS := $(call fuzzed,$(LIB_SOURCES) $(wildcard tests/fuzz/*.c))

fuzz:
	@src/tools/deps.sh fuzz
	@$(MAKE) $(SUBMAKE_FLAGS) -k $(TARGETS:%=fuzz-%)

$(TARGETS:%=fuzz-%): fuzz-%: $(BUILD)/fuzz/%_fuzz
	@tests/fuzz/run.sh $< $(FUZZ)

$(BUILD)/fuzz/%: $(call fuzzed,tests/fuzz/%.c tests/fuzz/fuzz.c $(LIB_SOURCES))
	@mkdir -p $(@D)
	@$(FUZZ_CC) $(SANITIZE) -fsanitize=fuzzer -o $@ $^ $(LIBS)

$(FUZZ_OBJECTS): $(BUILD)/fuzzed/%.o: %.c Makefile
	@mkdir -p $(@D)
	@$(FUZZ_CC) $(ALL_CPPFLAGS) $(SANITIZE) -fsanitize=fuzzer-no-link -MMD -MP -c -o $@ $<

-include $(FUZZ_OBJECTS:.o=.d)

# Lint. Scripts are found by name or by first line, because those in docker/ have no suffix.

ON_LINUX := $(filter Linux,$(shell uname -s))
PRODUCT_SOURCES = $(sort $(filter src/%,$(SOURCES)) $(if $(ON_LINUX),$(filter src/%,$(GUEST_SOURCES)) docker/build/hook-watch.c))
C_FILES = $(shell find docker src include tests -name '*.[ch]')
scripts = $(shell find .ci docker src tests -type f -exec awk \
	'FNR == 1 && (FILENAME ~ /\.($(1))$$/ || /^.!.*[\/ ]($(2))( |$$)/) { print FILENAME }' {} +)
CLANG_TIDY ?= $(shell command -v clang-tidy || echo "$$(brew --prefix llvm)/bin/clang-tidy")

lint:
	@src/tools/deps.sh lint
	@$(MAKE) $(SUBMAKE_FLAGS) -k lint-format lint-shell lint-python lint-werror lint-macos lint-cycles lint-release \
		lint-cppcheck lint-tidy

lint-format:
	@clang-format --dry-run -Werror $(C_FILES)

lint-tidy:
	@printf '%s\n' $(PRODUCT_SOURCES) | xargs -P $(JOBS) -I FILE \
		$(CLANG_TIDY) --quiet --warnings-as-errors='*' FILE -- $(ALL_CPPFLAGS) -Isrc -fno-caret-diagnostics

# A whole optimised build: several of gcc's warnings need the optimiser.
lint-werror:
	@$(MAKE) -s BUILD=$(BUILD)/werror WARNINGS='$(WARNINGS) -Werror' \
		all $(if $(ON_LINUX),$(BUILD)/werror/sagent-guest)

# No file may call one that calls it back. tsort names the files of each cycle.
lint-cycles: $(call objects,$(filter src/%,$(SOURCES)) $(if $(ON_LINUX),$(GUEST_SOURCES)))
	@nm -A -P -g $^ | awk '$$3 == "U" { uses[$$1, $$2] } $$3 != "U" { home[$$2] = $$1 } \
		END { for (use in uses) { split(use, u, SUBSEP); if (u[2] in home) print u[1], home[u[2]] } }' | \
		tsort > /dev/null

lint-cppcheck:
	@cppcheck --quiet --error-exitcode=1 --std=c11 --inline-suppr -D__typeof__=typeof \
		'-DTAILQ_FOREACH(each,list,field)=while((each=(list)->tqh_first))' \
		--enable=warning,performance,portability -Iinclude -Isrc $(filter %.c,$(C_FILES))

lint-shell:
	@shellcheck --external-sources --source-path=SCRIPTDIR $(call scripts,sh|bash|bats,sh|bash|bats)

lint-python:
	@flake8 --max-line-length=120 $(call scripts,py,python3)

lint-macos:
	@$(WITH_BUILD) tests/support/check-macos.sh $(filter src/%,$(SOURCES)) -- $(ALL_CPPFLAGS) $(WARNINGS)

lint-release:
	@"$$(tests/support/from-conda.sh actionlint)" .github/workflows/*.yml
	@$(MAKE) -s dist OUT=$(BUILD)/lint-release && ruby -wc $(BUILD)/lint-release/sagent.rb > /dev/null
