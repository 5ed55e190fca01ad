# `make` builds; `make run` and `make test` first install whatever is missing.

VERSION := 0.2.0

PREFIX ?= /usr/local
BUILD ?= build
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g
# V=1 shows each compiler command.
QUIET = $(if $(V),,@)

ifeq ($(shell uname -s),Darwin)
# macOS has libbsd's functions in its own libc, and Homebrew keeps libmd out of the search path.
PACKAGES := libcjson inih libmd
PKG_CONFIG := PKG_CONFIG_PATH="$$(brew --prefix libmd 2>/dev/null)/lib/pkgconfig:$$PKG_CONFIG_PATH" $(PKG_CONFIG)
else
PACKAGES := libcjson inih libbsd libmd
HARDENING_LDFLAGS := -pie -Wl,-z,relro,-z,now,-z,noexecstack
HARDENING_LINUX := -fstack-clash-protection
endif

WARNINGS := -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wformat=2 -Wcast-qual -Wwrite-strings \
	-Wstrict-prototypes -Wmissing-prototypes -Wvla -Wundef
HARDENING := -fPIE -fstack-protector-strong $(HARDENING_LINUX)
FORTIFY := $(if $(findstring _FORTIFY_SOURCE,$(CPPFLAGS) $(CFLAGS)),,-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2)
PACKAGE_CFLAGS := $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(PACKAGES) 2>/dev/null))
ALL_CPPFLAGS = -std=c11 -D_GNU_SOURCE -D_DARWIN_C_SOURCE -DSAGENT_VERSION=\"$(VERSION)\" -Iinclude \
	$(PACKAGE_CFLAGS) $(CPPFLAGS)
LIBS := $(shell $(PKG_CONFIG) --libs $(PACKAGES) 2>/dev/null) -pthread

GUEST_SOURCES := $(sort $(wildcard src/guest/*.c src/guest/*/*.c))
SHARED_SOURCES := $(sort $(wildcard src/base/*.c src/sys/*.c))
SOURCES := $(filter-out $(GUEST_SOURCES),$(sort $(wildcard src/*.c src/*/*.c)))
LIB_SOURCES := $(filter-out src/main.c,$(SOURCES)) $(BUILD)/gen/embedded.c $(BUILD)/gen/agents.c
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

# The image's build context: docker/, and what the guest is compiled from.
GUEST_FILES := $(GUEST_SOURCES) $(sort $(wildcard src/guest/*.h src/guest/*/*.h)) $(SHARED_SOURCES)
GUEST_HEADERS := $(sort $(shell sed -n 's|^.include "\(sagent/.*\)"|include/\1|p' $(GUEST_FILES)))
EMBEDDED := $(sort $(shell find docker -type f ! -name '.*')) $(GUEST_FILES) $(GUEST_HEADERS)
DESCRIPTIONS := $(sort $(wildcard src/agents/*.json))

.PHONY: all run install uninstall dist deb clean libraries
.DELETE_ON_ERROR:

all: $(BUILD)/sagent $(BUILD)/sclaude $(BUILD)/scodex

libraries:
	@$(PKG_CONFIG) --exists $(PACKAGES) || \
		{ echo "missing libraries among: $(PACKAGES). src/tools/deps.sh build installs them" >&2; exit 1; }

$(BUILD)/obj/%.o: %.c Makefile | libraries
	@mkdir -p $(@D)
	$(QUIET)$(CC) $(ALL_CPPFLAGS) $(FORTIFY) $(WARNINGS) $(HARDENING) $(CFLAGS) -MMD -MP -c -o $@ $<

# The folders are prerequisites too, so that deleting a file also counts as a change.
$(BUILD)/gen/embedded.c: src/tools/embed.sh $(EMBEDDED) $(sort $(dir $(EMBEDDED)))
	@mkdir -p $(@D)
	@src/tools/embed.sh embedded_files $(EMBEDDED) > $@

$(BUILD)/gen/agents.c: src/tools/embed.sh $(DESCRIPTIONS) src/agents
	@mkdir -p $(@D)
	@src/tools/embed.sh embedded_agents $(DESCRIPTIONS) > $@

$(BUILD)/sagent: $(call objects,src/main.c $(LIB_SOURCES))
	@echo "link $@"
	$(QUIET)$(CC) $(CFLAGS) $(HARDENING_LDFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

$(BUILD)/sclaude $(BUILD)/scodex: | $(BUILD)/sagent
	$(QUIET)ln -sf sagent $@

# Only for linting and tests: the image compiles its own guest.
$(BUILD)/sagent-guest: $(call objects,$(GUEST_SOURCES) $(SHARED_SOURCES))
	$(QUIET)$(CC) $(CFLAGS) $(HARDENING_LDFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS) $$($(PKG_CONFIG) --libs xcb vterm)

# A second make, because this one looked for the libraries before they were installed.
run: export RUN_IN = $(patsubst ~/%,$(HOME)/%,$(or $(DIR),.))
run:
	@src/tools/deps.sh run
	@$(MAKE) --no-print-directory -s all
	@cd "$$RUN_IN" && exec "$(abspath $(BUILD))/sclaude" $(ARGS)

LINKS := sclaude scodex
NAMES := sagent $(LINKS)
BIN = $(DESTDIR)$(PREFIX)/bin
MAN = $(DESTDIR)$(PREFIX)/share/man/man1
FOR_BASH = $(DESTDIR)$(PREFIX)/share/bash-completion/completions
FOR_ZSH = $(DESTDIR)$(PREFIX)/share/zsh/site-functions
FOR_FISH = $(DESTDIR)$(PREFIX)/share/fish/vendor_completions.d

$(BUILD)/sagent.1: $(BUILD)/sagent
	$< manual > $@

$(BUILD)/completion.%: $(BUILD)/sagent
	$< completion $* > $@

# bash and fish load a completion by the command's name, so each name needs a file.
install: all $(BUILD)/sagent.1 $(addprefix $(BUILD)/completion.,bash zsh fish)
	umask 022 && mkdir -p "$(BIN)" "$(MAN)" "$(FOR_BASH)" "$(FOR_ZSH)" "$(FOR_FISH)"
	install -m 755 $(BUILD)/sagent "$(BIN)/sagent"
	install -m 644 $(BUILD)/sagent.1 "$(MAN)/sagent.1"
	install -m 644 $(BUILD)/completion.bash "$(FOR_BASH)/sagent"
	install -m 644 $(BUILD)/completion.zsh "$(FOR_ZSH)/_sagent"
	install -m 644 $(BUILD)/completion.fish "$(FOR_FISH)/sagent.fish"
	@set -e; for name in $(LINKS); do \
		if [ -f "$(BIN)/$$name" ] && [ ! "$(BIN)/$$name" -ef "$(BIN)/sagent" ]; then \
			old="$(BIN)/$$name.old"; while [ -e "$$old" ]; do old=$$old.old; done; \
			mv "$(BIN)/$$name" "$$old"; echo "$(BIN)/$$name was another program; it is kept as $$old"; \
		fi; \
		ln -sf sagent "$(BIN)/$$name"; \
		ln -sf sagent.1 "$(MAN)/$$name.1"; \
		ln -sf sagent "$(FOR_BASH)/$$name"; \
		ln -sf sagent.fish "$(FOR_FISH)/$$name.fish"; \
	done

uninstall:
	rm -f "$(FOR_ZSH)/_sagent" $(foreach name,$(NAMES), \
		"$(BIN)/$(name)" "$(MAN)/$(name).1" "$(FOR_BASH)/$(name)" "$(FOR_FISH)/$(name).fish")

# OUT is where the tarball, its Homebrew formula and the package go. DIST_URL is the folder that will serve the tarball.
OUT ?= $(BUILD)
DIST_URL ?= file://$(abspath $(OUT))
DISTRIBUTED := Makefile README.md LICENSE sagent.conf.example src include docker docs tests \
	.ci .github .clang-format .clang-tidy .gitignore

dist:
	rm -rf "$(OUT)/sagent-$(VERSION)" && mkdir -p "$(OUT)/sagent-$(VERSION)"
	cp -R $(DISTRIBUTED) "$(OUT)/sagent-$(VERSION)"
	tar -C "$(OUT)" --exclude __pycache__ --owner 0 --group 0 --numeric-owner \
		-czf "$(OUT)/sagent-$(VERSION).tar.gz" sagent-$(VERSION)
	rm -rf "$(OUT)/sagent-$(VERSION)"
	src/tools/formula.sh "$(OUT)/sagent-$(VERSION).tar.gz" "$(DIST_URL)/sagent-$(VERSION).tar.gz" > "$(OUT)/sagent.rb"

deb: all
	rm -rf "$(OUT)/deb-tree"
	@$(MAKE) --no-print-directory -s install DESTDIR="$(OUT)/deb-tree" PREFIX=/usr
	src/tools/deb.sh $(VERSION) "$(OUT)/deb-tree" "$(OUT)"
	rm -rf "$(OUT)/deb-tree"

clean:
	rm -rf $(BUILD)

-include $(patsubst %.o,%.d,$(call objects,$(SOURCES) $(GUEST_SOURCES)))
include tests/tests.mk
