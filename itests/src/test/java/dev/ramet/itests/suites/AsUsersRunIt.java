package dev.ramet.itests.suites;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.itests.rig.Binaries;
import dev.ramet.itests.rig.Terminal;
import dev.ramet.itests.rig.TestHost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The main job on a downloaded VMM, from the command line and without root. */
abstract class AsUsersRunIt {
    @RegisterExtension
    static final TestHost HOST = TestHost.asOrdinaryUser();

    private static final String SOURCE = """
            ramet run -d --no-cache --name source -m 256m -p 80 builtin/busybox httpd -f -h / > /dev/null
            page() { busybox wget -qO- http://$(ramet port $1 80)$2; }
            """;

    private final Binaries vmm;
    private final String pack;
    private final String modeRefusal;

    /** The script turns the file {@code vmm} into {@code release}, with the name that its makers give it in {@code file}. */
    AsUsersRunIt(Binaries vmm, String pack, String modeRefusal) {
        this.vmm = vmm;
        this.pack = pack;
        this.modeRefusal = modeRefusal;
    }

    static class Firecracker extends AsUsersRunIt {
        Firecracker() {
            super(
                    Binaries.FIRECRACKER,
                    "file=firecracker-v1-x86_64.tgz; tar -czf release --transform s,vmm,release-v1-x86_64/firecracker-v1-x86_64, vmm",
                    "there is: ");
        }
    }

    static class CloudHypervisor extends AsUsersRunIt {
        CloudHypervisor() {
            super(Binaries.CLOUD_HYPERVISOR, "file=cloud-hypervisor-static; cp vmm release", "there is: eager, lazy");
        }
    }

    /** Nothing names the hypervisor after this: it is chosen by its rank. */
    @BeforeEach
    void download() throws IOException {
        Files.copy(Path.of(vmm.path()), HOST.folder().resolve("vmm"), StandardCopyOption.REPLACE_EXISTING);
        String shown = HOST.text("""
                %2$s; mkdir -p mirror/v1 "$RAMET_HOME"; mv release mirror/v1/$file
                busybox httpd -f -p 127.0.0.1:18000 -h mirror & trap "kill $!" EXIT
                printf '[hypervisor.%1$s]\\nmirror = "http://127.0.0.1:18000"\\nrelease = "v1"\\nsha256 = "%%s"' \\
                    $(sha256sum < mirror/v1/$file | cut -c-64) > "$RAMET_HOME/config.toml"
                ramet setup --hypervisor %1$s
                """.formatted(vmm.hypervisor, pack));
        assertTrue(shown.contains(vmm.hypervisor + " with KVM: version"), shown);
    }

    @Test
    void runsExecsPublishesSnapshotsAndClones() {
        assertEquals(vmm.hypervisor + " kvm\nvirtio_rng.0\nserved", HOST.text(SOURCE + """
                echo $(field source hypervisor) $(field source accelerator)
                ramet exec source sh -c 'cat /sys/class/misc/hw_random/rng_current; echo served > /page'; page source /page
                """));
        try (Terminal terminal = new Terminal(HOST)) {
            terminal.type("ramet exec -it source sh")
                    .await("^/ #")
                    .resize(33, 99)
                    .type("sleep 2; stty size; tty")
                    .await("^33 99\\n/dev/pts/");
            terminal.type("echo asleep; sleep 1000")
                    .await("^asleep")
                    .keys("C-c")
                    .await("^asleep\\n.*\\n/ #")
                    .type("exit 5")
                    .await("^host>$")
                    .type("echo status $?")
                    .await("^status 5");
        }

        List<String> identities = HOST.text("""
                ramet snapshot create source --tag warm > /dev/null; ramet clone warm -n 3 --name c > /dev/null
                for vm in source c-1 c-2 c-3; do
                    ramet exec $vm sh -c 'cat /etc/hostname /etc/machine-id /proc/sys/kernel/random/boot_id >> /page; head -c 16 /dev/urandom | md5sum >> /page'
                    busybox wget -qO- http://$(ramet port $vm 80)/page
                done
                """).lines().toList();
        assertEquals(4, Collections.frequency(identities, "served"), identities::toString);
        assertEquals(4 * 4 + 1, Set.copyOf(identities).size(), identities::toString);

        HOST.run("ramet clone warm --memory-mode magic").assertRefused(modeRefusal);
        for (List<String> mismatch : List.of(
                List.of("hypervisor_version", "was taken by " + vmm.hypervisor + " other, but this is"),
                List.of("cpu_model", "was taken on the processor other, but this is"))) {
            HOST.run("""
                    cd "$RAMET_HOME/snapshots"; cp -R warm %1$s; sed -i '/"check"/d; s/^  "%1$s" : .*/"%1$s" : "other",/; s/"warm"/"%1$s"/' %1$s/manifest.json
                    ramet clone %1$s""".formatted(mismatch.getFirst())).assertRefused(mismatch.getLast());
        }
        HOST.run("rm \"$RAMET_HOME/config.toml\"; ramet clone warm")
                .assertRefused("and no other hypervisor can restore it");
    }

    @Test
    void aSnapshotIsResetToAndLeavesScrubbed() {
        assertEquals("KEPT_page_\nKEPT_page_\nKEPT_page_\n1", HOST.text(SOURCE + """
                ramet exec source sh -c 'echo KEPT_page_ > /dev/shm/page; yes GONE_file_ | head -9999 > /big; sync; rm /big'
                quietly ramet snapshot create source --tag saved; ramet exec source rm /dev/shm/page
                quietly ramet reset source --to saved; page source /dev/shm/page; quietly ramet rm -f -t 0 source
                quietly ramet snapshot export saved file; tail -c +19 file | head -c -32 | zstd -d | grep -aoE '(GONE|KEPT)_[a-z]+_' | sort -u
                quietly ramet snapshot import file --tag moved; quietly ramet clone moved --name c; page c /dev/shm/page
                quietly ramet network create late; quietly ramet network connect late c
                ramet exec c sh -c 'wget -qO- c/dev/shm/page | wc -l'; quietly ramet rm -f -t 0 c; quietly ramet network rm late
                """));
    }

    @Test
    void aCopyOfAGroupHasItsOwnNetworkAndSharedVolume() {
        assertEquals(vmm.hypervisor + "\nsource copy\nsource", HOST.text("""
                mkdir -p pair; cd pair
                echo '{volumes: {data: }, services: {a: &a {image: builtin/busybox, command: httpd -f -h /data, mem_limit: 64m, volumes: [data:/data]}, b: *a}}' > compose.yaml
                quietly ramet up --name p; field p-a hypervisor; ramet exec p-a sh -c 'echo source > /data/page'
                quietly ramet group snapshot p --tag cut; quietly ramet group clone cut --name q; ramet exec q-a sh -c 'echo copy >> /data/page'
                for group in q p; do ramet exec $group-a wget -qO- b/page | xargs; quietly ramet down -t 0 -v $group; done
                quietly ramet snapshot rm cut
                """));
    }

    @Test
    void aStreamSurvivesACrashAPauseAndASnapshot() {
        assertEquals("whole", HOST.text(SOURCE + """
                seq 200000 > sent; rm -f gate; mkfifo gate; : > received
                cat sent gate sent | ramet exec -i source cat > received & streaming=$!
                eventually test -s received; ramet pause source > /dev/null
                kill -9 $(daemon_pid); ramet unpause source > /dev/null
                kill -9 $(daemon_pid); ramet fork source > /dev/null
                : > gate; wait $streaming; cat sent sent | cmp - received; echo whole
                """));
    }
}
