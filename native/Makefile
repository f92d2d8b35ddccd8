# Builds every C part into OUT: the host's for ARCHITECTURE, and the guest's for both architectures.
OUT ?= ../distribution/target/native
OWN_ARCHITECTURE := $(if $(filter aarch64,$(shell uname -m)),arm64,amd64)
ARCHITECTURE ?= $(OWN_ARCHITECTURE)
CFLAGS = -std=gnu17 -O2 -Wall -Wextra -Werror -D_GNU_SOURCE -fsigned-char -s

# All is built against pinned headers and a pinned musl, so that it runs on any distribution, whichever built it.
SYSROOTS ?= ../distribution/target/sysroots
DEBIAN_PACKAGE = RAMET_DEBIAN_PACKAGES=../config/debian-packages ../distribution/src/main/dist/libexec/debian-package
machine = $(if $(filter arm64,$1),aarch64,x86_64)
gcc = $(if $(filter $(OWN_ARCHITECTURE),$1),gcc,$(call machine,$1)-linux-gnu-gcc)
musl = $(SYSROOTS)/$1/usr/lib/$(call machine,$1)-linux-musl
compile = $(call gcc,$1) $(CFLAGS) -nostdinc -nostdlib -isystem $(SYSROOTS)/$1/usr/include/$(call machine,$1)-linux-musl \
	-iwithprefix include -idirafter $(SYSROOTS)/$1/usr/include -idirafter $(SYSROOTS)/$1/usr/include/$(call machine,$1)-linux-gnu
# $(call static,ARCHITECTURE,PROGRAM)
static = $(call compile,$1) -static -ffunction-sections -fdata-sections -Wl,--gc-sections -o $2 $(call musl,$1)/crt1.o $(call musl,$1)/crti.o \
	$(filter %.c,$^) -Wl,--start-group $(call musl,$1)/libc.a -lgcc -Wl,--end-group $(call musl,$1)/crtn.o

PROGRAMS = $(OUT)/bin/ramet $(addprefix $(OUT)/libexec/,ramet-keeper ramet-gate ramet-gofer tsc-khz fault-probe stand-in-vmm)
LIBRARIES = $(addprefix $(OUT)/libexec/,guest-memory.so lighten-pasta.so lockstep.so user-network.so)
GUEST = $(OUT)/libexec/guest

all: $(PROGRAMS) $(LIBRARIES) $(foreach file,ramet-agent guest-scrub.tar,$(GUEST)/amd64/$(file) $(GUEST)/arm64/$(file)) \
	$(GUEST)/amd64/libvoidstar.so

.PRECIOUS: $(SYSROOTS)/%/whole
$(SYSROOTS)/%/whole: ../config/debian-packages
	rm -rf $(@D)
	for package in musl linux-libc-dev; do $(DEBIAN_PACKAGE) $$package $* $(@D) || exit; done
	touch $@

$(OUT)/bin/ramet: $(wildcard client/*)
$(OUT)/libexec/ramet-keeper: $(wildcard keeper/*) shared/seccomp.h shared/faults.h shared/link_settings.h shared/needs_daemon.h ../agent/protocol.h
$(OUT)/libexec/ramet-gate: $(wildcard gate/* shared/loop.* shared/relay.*) shared/link_settings.h shared/seccomp.h
$(OUT)/libexec/ramet-gofer: $(wildcard gofer/*) shared/seccomp.h shared/pretence.h
$(OUT)/libexec/tsc-khz: tools/tsc-khz.c
$(OUT)/libexec/fault-probe: tools/fault-probe.c shared/faults.h
$(OUT)/libexec/stand-in-vmm: tools/stand-in-vmm.c ../agent/protocol.h

$(PROGRAMS): Makefile $(SYSROOTS)/$(ARCHITECTURE)/whole
	@mkdir -p $(@D)
	$(call static,$(ARCHITECTURE),$@)

# Every guest holds it, and every emulated clone translates the part that it runs.
$(GUEST)/%/ramet-agent: $(wildcard ../agent/* shared/loop.* shared/relay.*) shared/pretence.h Makefile $(SYSROOTS)/%/whole
	@mkdir -p $(@D)
	$(call static,$*,$@) -Os

# An exact machine is always amd64.
$(GUEST)/amd64/ramet-agent: $(wildcard ../agent/exact/*) gate/conditions.c gate/reset.c gate/checksum.h gate/switch.h

$(GUEST)/amd64/libvoidstar.so: guest/voidstar.c ../agent/exact/protocol.h Makefile $(SYSROOTS)/amd64/whole
	@mkdir -p $(@D)
	$(call compile,amd64) -shared -fPIC -fno-stack-protector -Wl,--no-undefined,--hash-style=both -o $@ $<

# An archive, as the agent takes files.
$(GUEST)/%/guest-scrub.tar: tools/guest-scrub.c Makefile $(SYSROOTS)/%/whole
	@mkdir -p $(@D)
	$(call static,$*,$(@D)/guest-scrub)
	tar -cf $@ -C $(@D) --format=ustar --owner=0 --group=0 --numeric-owner --mode=755 --mtime=@0 --remove-files guest-scrub

$(OUT)/libexec/lockstep.so: $(wildcard preload/one-at-a-time.*)

# They name no C library, and so take that of the program that they are loaded into.
$(OUT)/libexec/%.so: preload/%.c shared/faults.h ../agent/exact/protocol.h Makefile $(SYSROOTS)/$(ARCHITECTURE)/whole
	@mkdir -p $(@D)
	$(call compile,$(ARCHITECTURE)) -shared -fPIC -o $@ $(filter %.c,$^)

# "make fuzz-NAME" builds tests/fuzz-NAME.c and runs it. What is filtered out below, the fuzzer includes or replaces.
FUZZERS = $(patsubst tests/%.c,%,$(wildcard tests/fuzz-*.c))
# Not OUT, all of which is shipped.
FUZZ_OUT ?= ../distribution/target/fuzz
SANITIZED = $(filter-out -O2 -s,$(CFLAGS)) -g -U_FORTIFY_SOURCE -fsanitize=address,undefined -fno-sanitize-recover=all
PRETENDED = $(shell sed -n 's/^[a-zA-Z][a-zA-Z_ *]*PRETEND(\([a-z0-9_]*\)).*/-Wl,--wrap=\1/p' $^)

fuzz-agent: $(addprefix ../agent/,wire.c channel.c kept.c phases.c)
fuzz-requests: tests/fuzz.c tests/guest-kernel.c $(filter-out %/main.c,$(wildcard ../agent/*.c shared/*.c))
fuzz-tar: tests/fuzz.c tests/guest-kernel.c ../agent/util.c
fuzz-key-store: tests/fuzz.c ../agent/key_store.c ../agent/util.c
fuzz-gate: tests/fuzz.c shared/relay.c $(filter-out %/main.c %/switch.c %/confine.c,$(wildcard gate/*.c))
fuzz-gofer: tests/fuzz.c $(filter-out %/main.c %/link.c %/confine.c,$(wildcard gofer/*.c))
fuzz-console: tests/fuzz.c $(filter-out %/main.c,$(wildcard keeper/*.c))
fuzz-stand-in fuzz-screen fuzz-layers fuzz-plan: tests/fuzz.c

.PHONY: all fuzz $(FUZZERS)
fuzz: $(FUZZERS)
$(FUZZERS): %: tests/%.c
	@mkdir -p $(FUZZ_OUT)
ifndef GUIDED_BY
	gcc $(SANITIZED) -o $(FUZZ_OUT)/$@ $^ $(PRETENDED)
	$(FUZZ_OUT)/$@
else
# With GUIDED_BY=clang it only builds, for libFuzzer. That is linked apart, so that its own calls are not pretended.
	$(GUIDED_BY) $(SANITIZED) -w -O1 -fsanitize=fuzzer-no-link -fno-sanitize-link-runtime -r -o $(FUZZ_OUT)/$@.o $^ $(PRETENDED)
	objcopy $(foreach name,main rand,--redefine-sym $(name)=fuzzer_$(name)) --redefine-sym _Exit=fuzzer_exit $(FUZZ_OUT)/$@.o
	$(GUIDED_BY) $(CFLAGS:-s=) -c -o $(FUZZ_OUT)/$@-guided.o tests/guided.c
	$(GUIDED_BY) -fsanitize=fuzzer,address,undefined -o $(FUZZ_OUT)/$@ $(FUZZ_OUT)/$@.o $(FUZZ_OUT)/$@-guided.o
endif
