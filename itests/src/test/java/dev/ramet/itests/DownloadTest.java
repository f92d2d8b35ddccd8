package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.Result;
import dev.ramet.itests.rig.TestHost;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code setup --hypervisor}, against a mirror on loopback. A script that prints a version stands in for the VMM. */
class DownloadTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser();

    private static final String MIRROR = """
            export RAMET_HOME=$PWD/downloads RAMET_CACHE=$PWD/downloads/cache; mkdir -p $RAMET_CACHE mirror/v9 release-v9-x86_64
            rm -rf $RAMET_CACHE/hypervisors; ln -sfn '%s/cache/guest-distro' $RAMET_CACHE/guest-distro
            stand_in() { printf '#!/bin/sh\\necho %%s' "$2" > $1; chmod +x $1; }
            stand_in mirror/v9/cloud-hypervisor-static 'cloud-hypervisor v53.0'
            stand_in release-v9-x86_64/firecracker-v9-x86_64 'Firecracker v1.16.1'
            tar -czf mirror/v9/firecracker-v9-x86_64.tgz release-v9-x86_64
            pin() { printf '[hypervisor.%%s]\\nmirror = "%%s"\\nrelease = "v9"\\nsha256 = "%%s"' $1 $2 $(cat mirror/v9/$1* | sha256sum | cut -c-64) > $RAMET_HOME/config.toml; }
            state() { ramet plugins | awk -v name=$1 '$2 == name { print $5 }'; ls -A $RAMET_CACHE/hypervisors 2> /dev/null | wc -l; }
            busybox httpd -f -p 127.0.0.1:18000 -h mirror & trap "kill $!" EXIT; eventually busybox wget -O- http://127.0.0.1:18000/v9/cloud-hypervisor-static
            """.formatted(Checkout.WORK);

    @AfterAll
    static void stopDaemon() {
        HOST.text("RAMET_HOME=$PWD/downloads ramet daemon stop");
    }

    /** The stand-in boots no guest, so setup goes on to say that. */
    @ParameterizedTest
    @ValueSource(strings = {"firecracker", "cloud-hypervisor"})
    void aReleaseIsFetchedOnceWithProgress(String name) {
        Result result = HOST.run(MIRROR
                + "pin %1$s http://127.0.0.1:18000/; for _ in 1 2; do ramet setup --hypervisor %1$s || true; done; state %1$s"
                        .formatted(name));
        assertEquals("yes\n1", result.text());
        assertEquals(
                1,
                result.stderr()
                        .lines()
                        .filter(line -> line.startsWith("Downloading " + name))
                        .count(),
                result::toString);
    }

    @Test
    void theCallersProxyIsUsedUnlessTheMirrorIsExempt() {
        assertEquals("no:\n0\nyes\n1\nGET http://127.0.0.1:18001/v9/cloud-hypervisor-static", HOST.text(MIRROR + """
                pin cloud-hypervisor http://127.0.0.1:18001
                cat > proxy <<'END'
                read method target _; echo $method $target > asked; while read line && [ ${#line} -gt 1 ]; do :; done
                printf 'HTTP/1.0 200 OK\\r\\n\\r\\n'; cat mirror/v9/cloud-hypervisor-static
                END
                timeout 60 busybox nc -l -p 18002 -e sh proxy &
                export http_proxy=http://127.0.0.1:18002
                no_proxy=127.0.0.1 ramet setup --hypervisor cloud-hypervisor || state cloud-hypervisor
                ramet setup --hypervisor cloud-hypervisor || state cloud-hypervisor; cat asked
                """));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "echo >> mirror/v9/firecracker-v9-x86_64.tgz | so it was not installed",
                "rm mirror/v9/firecracker* | error: 404",
                "pin firecracker http://ada:secret@127.0.0.1:18001 | cannot download http://127.0.0.1:18001/v9/firecracker-v9-x86_64.tgz",
                "sed -i /sha256/d $RAMET_HOME/config.toml | not 382a02a869e4",
                "echo junk > mirror/v9/firecracker-v9-x86_64.tgz; pin firecracker http://127.0.0.1:18000 | not in gzip format",
            })
    void aBadDownloadIsNamedAndLeavesNothing(String spoil, String cause) {
        Result result = HOST.run(MIRROR + "pin firecracker http://127.0.0.1:18000; " + spoil
                + "; ramet setup --hypervisor firecracker || { status=$?; state firecracker; exit $status; }");
        result.assertRefused(cause);
        assertEquals("no:\n0\n", result.stdout());
        assertFalse(result.stderr().contains("secret"), result::toString);
    }

    @ParameterizedTest
    @CsvSource({
        "firecracker, Firecracker v1.16.0, firecracker 1.16.0 does not work with Ramet: its vsock",
        "firecracker, Firecracker v1.9.1, firecracker 1.9.1 does not work",
        "cloud-hypervisor, cloud-hypervisor v51.2, cloud-hypervisor 51.2 does not work",
        "firecracker, hello, is not Firecracker: --version printed hello",
    })
    void aVersionThatDoesNotWorkIsRefusedByName(String name, String version, String cause) {
        HOST.run(MIRROR + """
                stand_in vmm '%2$s'; printf '[hypervisor.%1$s]\\nbinary = "%%s"' $PWD/vmm > $RAMET_HOME/config.toml
                ramet run --hypervisor %1$s builtin/busybox true""".formatted(name, version)).assertRefused(cause);
    }

    @Test
    void oneOnThePathIsFound() {
        assertEquals("no:\n0\nyes\n0", HOST.text(MIRROR + """
                rm -f $RAMET_HOME/config.toml; mkdir programs; ramet daemon stop; export PATH=$PWD/programs:$PATH
                state firecracker || true; stand_in programs/firecracker 'Firecracker v1.15.1'; state firecracker || true; rm -r programs
                """));
    }
}
