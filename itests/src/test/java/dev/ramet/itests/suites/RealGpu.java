package dev.ramet.itests.suites;

import static java.util.Objects.requireNonNull;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.TestHost;
import java.time.Duration;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** For the owner of an NVIDIA GPU, through {@code bin/test --gpu}. It takes the devices that the settings list. */
class RealGpu {
    private static final String FUNCTIONS = """
            cp "$GPU_SETTINGS" "$RAMET_HOME/config.toml"
            becomes_free() { timeout 900 bash -c 'until ! ramet gpu status | grep -q "leased\\|being scrubbed\\|was leased"; do sleep 1; done'
                ramet gpu status | grep -v 'may not take' | awk 'NR > 1 && $5 != "free" && !/never been/ { print; exit 1 }'; }
            """;

    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser();

    /** A program that uses CUDA, with the C library that it needs, in a folder for BusyBox. */
    @BeforeAll
    static void build() {
        HOST.setVariable("GPU_SETTINGS", requireNonNull(System.getenv("RAMET_TEST_GPU_SETTINGS")));
        run("""
                mkdir tenant; gcc -Wall -Wextra -Werror -o tenant/program '%s/itests/src/test/c/cuda-tenant.c' \\
                    -Wl,--dynamic-linker=/tenant/ld-linux-x86-64.so.2,--disable-new-dtags,-rpath,/tenant:/usr/lib64
                for name in ld-linux-x86-64.so.2 lib{c,m}.so.6 libdl.so.2 libpthread.so.0 librt.so.1; do cp "$(gcc -print-file-name=$name)" tenant; done
                cp "$GPU_SETTINGS" "$RAMET_HOME/config.toml"
                """.formatted(Checkout.ROOT));
    }

    @Test
    void theNextTenantFindsNothing() {
        assertEquals("filled\n0", run("""
                gpu=$(ramet gpu status | grep -v 'may not take' | awk 'NR == 2 { print $1 }')
                tenant() { ramet run --rm -m 2g --gpu $gpu --disk-dir tenant:/tenant:ro builtin/busybox /tenant/program $1; }
                tenant fill; tenant count; becomes_free
                """));
    }

    @Test
    void aWarmCloneHasItsSourcesVideoMemory() {
        assumeTrue(
                run("grep -c cuda-checkpoint \"$GPU_SETTINGS\" || true").matches("[1-9].*"),
                "driver_packages has no cuda-checkpoint");
        assertEquals("kept\nkept", run("""
                ramet run -d --name a -m 4g --gpu auto --gpu-warm --disk-dir tenant:/tenant:ro --health-log ready --wait builtin/busybox /tenant/program hold > /dev/null
                ramet snapshot create a --tag warm > /dev/null
                check() { ramet kill -s USR1 $1 > /dev/null; ramet wait $1 > /dev/null; ramet logs $1 | tail -n 1; }
                # With a second GPU, the clone gets that one.
                ramet clone warm --name c > /dev/null || true; check a
                ramet inspect c > /dev/null || ramet clone warm --name c > /dev/null; check c; becomes_free
                """));
    }

    private static String run(String script) {
        return HOST.run(FUNCTIONS + script, Duration.ofHours(1)).text();
    }
}
