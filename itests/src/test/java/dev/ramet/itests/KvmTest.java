package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.itests.rig.LabHost;
import org.junit.jupiter.api.Test;

/** The one case under KVM that every test run has. It is a script, since a second JVM would take a minute to start in the lab host. */
class KvmTest {
    @Test
    void aCloneHasItsSourcesMemoryAndKeepsItsOwnWrites() {
        assertEquals(
                "kvm\nkvm\nsource clone\nsource",
                LabHost.run("--timeout", "900", "bash", "-ec", """
                export RAMET_HOME=$(mktemp -d); trap 'ramet rm -f -t 0 -a > /dev/null; ramet daemon stop; rm -rf "$RAMET_HOME"' EXIT
                printf '[pool]\\nmemory_mib = 0' > "$RAMET_HOME/config.toml"
                ramet run -d --name a --no-cache --hypervisor qemu --network none -m 128m builtin/busybox sleep 1000 > /dev/null
                ramet exec a sh -c 'echo source > /dev/shm/note'; b=$(ramet fork a)
                for vm in a $b; do ramet inspect $vm | sed -n 's/^  "accelerator": "\\(.*\\)",/\\1/p'; done
                ramet exec $b sh -c 'echo clone >> /dev/shm/note; xargs < /dev/shm/note'; ramet exec a cat /dev/shm/note
                """).text());
    }
}
