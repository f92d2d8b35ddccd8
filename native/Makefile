# Builds every C part, the guest's agent included, into OUT.
OUT ?= ../distribution/target/native
CFLAGS = -std=gnu17 -O2 -Wall -Wextra -Werror -D_GNU_SOURCE -s
# musl keeps the static programs small; it ships no kernel headers, so the system's come last.
STATIC = musl-gcc -static -ffunction-sections -fdata-sections -Wl,--gc-sections $(CFLAGS) -idirafter /usr/include -idirafter /usr/include/$(shell gcc -print-multiarch)

all: $(OUT)/bin/ramet $(addprefix $(OUT)/libexec/,ramet-agent ramet-keeper ramet-gate ramet-gofer tsc-khz fault-probe stand-in-vmm guest-scrub.tar guest-memory.so lighten-pasta.so user-network.so)

$(OUT)/bin/ramet: $(wildcard client/*)
$(OUT)/libexec/ramet-agent: $(wildcard ../agent/* shared/loop.* shared/relay.*) shared/pretence.h
# Every guest holds it, and every emulated clone translates the part that it runs.
$(OUT)/libexec/ramet-agent: CFLAGS += -Os
$(OUT)/libexec/ramet-keeper: $(wildcard keeper/*) shared/seccomp.h shared/faults.h shared/needs_daemon.h ../agent/protocol.h
$(OUT)/libexec/ramet-gate: $(wildcard gate/* shared/loop.* shared/relay.*) shared/seccomp.h
$(OUT)/libexec/ramet-gofer: $(wildcard gofer/*) shared/seccomp.h shared/pretence.h
$(OUT)/libexec/tsc-khz: tools/tsc-khz.c
$(OUT)/libexec/fault-probe: tools/fault-probe.c shared/faults.h
$(OUT)/libexec/stand-in-vmm: tools/stand-in-vmm.c ../agent/protocol.h

$(OUT)/bin/ramet $(addprefix $(OUT)/libexec/,ramet-agent ramet-keeper ramet-gate ramet-gofer tsc-khz fault-probe stand-in-vmm): Makefile
	@mkdir -p $(@D)
	$(STATIC) -o $@ $(filter %.c,$^)

# An archive, as the agent takes files.
$(OUT)/libexec/guest-scrub.tar: tools/guest-scrub.c Makefile
	@mkdir -p $(@D)
	$(STATIC) -o $(@D)/guest-scrub $<
	tar -cf $@ -C $(@D) --format=ustar --owner=0 --group=0 --numeric-owner --mode=755 --mtime=@0 --remove-files guest-scrub

$(OUT)/libexec/%.so: preload/%.c shared/faults.h Makefile
	@mkdir -p $(@D)
	gcc -shared -fPIC $(CFLAGS) -o $@ $<

# "make fuzz-NAME" builds tests/fuzz-NAME.c and runs it. What is filtered out below, the fuzzer includes or replaces.
FUZZERS = $(addprefix fuzz-,agent requests tar gate gofer console stand-in)
# Not OUT, all of which is shipped.
FUZZ_OUT ?= ../distribution/target/fuzz
SANITIZED = gcc $(filter-out -O2 -s,$(CFLAGS)) -g -U_FORTIFY_SOURCE -fsanitize=address,undefined -fno-sanitize-recover=all
PRETENDED = $(shell sed -n 's/^[a-zA-Z][a-zA-Z_ *]*PRETEND(\([a-z0-9_]*\)).*/-Wl,--wrap=\1/p' $^)

fuzz-agent: $(addprefix ../agent/,wire.c channel.c phases.c)
fuzz-requests: tests/fuzz.c tests/guest-kernel.c $(filter-out %/main.c,$(wildcard ../agent/*.c shared/*.c))
fuzz-tar: tests/fuzz.c tests/guest-kernel.c ../agent/util.c
fuzz-gate: tests/fuzz.c shared/relay.c $(filter-out %/main.c %/switch.c %/confine.c,$(wildcard gate/*.c))
fuzz-gofer: tests/fuzz.c $(filter-out %/main.c %/link.c %/confine.c,$(wildcard gofer/*.c))
fuzz-console: tests/fuzz.c $(filter-out %/main.c,$(wildcard keeper/*.c))
fuzz-stand-in: tests/fuzz.c

.PHONY: all fuzz $(FUZZERS)
fuzz: $(FUZZERS)
$(FUZZERS): %: tests/%.c
	@mkdir -p $(FUZZ_OUT)
	$(SANITIZED) -o $(FUZZ_OUT)/$@ $^ $(PRETENDED)
	$(FUZZ_OUT)/$@
