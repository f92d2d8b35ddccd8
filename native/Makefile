# Builds every C part, the guest's agent included, into OUT.
OUT ?= ../distribution/target/native
CFLAGS = -std=gnu17 -O2 -Wall -Wextra -Werror -D_GNU_SOURCE -s
# musl keeps the static programs small; it ships no kernel headers, so the system's come last.
STATIC = musl-gcc -static -ffunction-sections -fdata-sections -Wl,--gc-sections $(CFLAGS) -idirafter /usr/include -idirafter /usr/include/$(shell gcc -print-multiarch)

all: $(OUT)/bin/ramet $(addprefix $(OUT)/libexec/,ramet-agent ramet-keeper ramet-gate tsc-khz fault-probe guest-memory.so lighten-pasta.so user-network.so)

$(OUT)/bin/ramet: $(wildcard client/*)
$(OUT)/libexec/ramet-agent: $(wildcard ../agent/* shared/loop.* shared/relay.*)
# Every guest holds it, and every emulated clone translates the part that it runs.
$(OUT)/libexec/ramet-agent: CFLAGS += -Os
$(OUT)/libexec/ramet-keeper: $(wildcard keeper/*) shared/faults.h
$(OUT)/libexec/ramet-gate: $(wildcard gate/* shared/loop.* shared/relay.*)
$(OUT)/libexec/tsc-khz: tools/tsc-khz.c
$(OUT)/libexec/fault-probe: tools/fault-probe.c shared/faults.h

$(OUT)/bin/ramet $(addprefix $(OUT)/libexec/,ramet-agent ramet-keeper ramet-gate tsc-khz fault-probe): Makefile
	@mkdir -p $(@D)
	$(STATIC) -o $@ $(filter %.c,$^)

$(OUT)/libexec/%.so: preload/%.c shared/faults.h Makefile
	@mkdir -p $(@D)
	gcc -shared -fPIC $(CFLAGS) -o $@ $<
