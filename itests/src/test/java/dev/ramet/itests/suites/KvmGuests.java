package dev.ramet.itests.suites;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.TestHost;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What a guest can be given only under KVM. */
class KvmGuests {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser();

    /** With the settings of the Lima template, but for the size. */
    @Test
    void theSettingsGiveHugePagesToVmsAndTheirClones() {
        assertEquals("131072 kB\neager 131072 kB", HOST.text("""
                printf '[vm]\\nhugepages = true\\nmemory_mode = "eager"\\nmemory_mib = 128\\n' > "$RAMET_HOME/config.toml"
                huge() { awk '/^HugetlbPages/ { print $2, $3 }' /proc/$(field $1 pid)/status; }
                quietly ramet run -d --name a --no-cache builtin/busybox sleep 9999; huge a
                quietly ramet snapshot create a --tag s; quietly ramet rm -f -t 0 a
                clone=$(ramet clone s); echo $(field $clone memory_mode) $(huge $clone)
                """));
    }

    /** A guest of the lab host gets no AVX whatever its model, so one with the host's model says what to expect. */
    @Test
    void aGuestAndItsCloneSeeOnlyTheirLevel() {
        String whole = HOST.text("ramet run --rm --no-cache -m 128m builtin/busybox grep -m 1 flags /proc/cpuinfo");
        String level = "kvm " + (whole.contains(" avx2 ") ? "avx2 " : "") + "bmi2 sse4_2";
        assertEquals(level + "\n" + level, HOST.text("""
                shown() { echo $(field $1 accelerator) $(ramet exec $1 cat /proc/cpuinfo | grep -owE 'sse4_2|avx2|bmi2|aes|svm|vmx' | sort -u); }
                quietly ramet run -d --name a --no-cache --cpu-model x86-64-v3 -m 128m builtin/busybox sleep 9999; shown a
                quietly ramet snapshot create a --tag s; quietly ramet rm -f -t 0 a
                not grep family "$RAMET_HOME/snapshots/s/manifest.json"; shown $(ramet clone s)
                """));
    }

    @Test
    void aNestedGuestRunsAVmOfItsOwn() {
        assertEquals("kvm 42", HOST.text("""
                mkdir -p given; musl-gcc -static -idirafter /usr/include -idirafter /usr/include/x86_64-linux-gnu -o given/tiny-vm '%s/itests/src/test/c/tiny-vm.c'
                quietly ramet run -d --name a --no-cache --nested -m 256m -v ./given:/given builtin/busybox sleep 9999
                echo $(field a accelerator) $(ramet exec a /given/tiny-vm)
                """.formatted(Checkout.ROOT)));
    }
}
