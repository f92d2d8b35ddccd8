package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ramet.itests.rig.OnBothEngines;
import dev.ramet.itests.rig.TestHost;
import dev.ramet.itests.rig.TestImages;
import dev.ramet.itests.rig.Walkthrough;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The whole job without root, from an empty cache on; and images as a guest sees them. */
class OrdinaryUserTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asOrdinaryUser().withGvisor();

    @BeforeAll
    static void makeImage() {
        TestImages.toolbox(HOST);
    }

    /** {@code GvisorTest} has the main job on the other engine. */
    @BeforeEach
    void emulate() {
        HOST.use("qemu");
    }

    @Test
    void getsStartedAsTheManualSays() {
        Walkthrough.of("docs/getting-started.md")
                .without("From a clone")
                .without("Packages")
                .follow(HOST, "rm \"$RAMET_HOME/config.toml\"");
    }

    @Test
    void runsPublishesSnapshotsAndClones() {
        assertEquals("source\nsource\nclone", HOST.text("""
                ramet run --wait --name a -p 80 --health-check http://localhost/p builtin/busybox sh -c 'echo source > /p; httpd -f -h /' > /dev/null
                ramet snapshot create a --tag s > /dev/null; ramet clone s -n 2 --name c > /dev/null
                ramet exec c-2 sh -c 'echo clone > /p'; kill -9 $(daemon_pid)
                for vm in a c-1 c-2; do busybox wget -qO- http://$(ramet port $vm 80)/p; done
                """));
    }

    @Test
    void volumesWorkAndAShareKeepsTheGuestsOwnersInAnAttribute() {
        assertEquals("0:0 644\n65534\n12:34 0\n56:78\nsecret\nmine mine\nno device\nkept packed", HOST.text("""
                mkdir -m 777 shared; echo own > shared/own; chmod 644 shared/own; mkdir packed; echo packed > packed/file
                guest() { ramet run --rm -v ./shared:/s -v /etc/passwd:/others:ro -v kept:/v --disk-dir packed:/p -w /s "$@"; }
                guest builtin/busybox sh -ec 'stat -c "%u:%g %a" own; stat -c %u /others; echo secret > given; chown 12:34 given; chmod 0 given; echo kept > /v/file'
                guest -u 56:78 builtin/busybox touch made
                guest builtin/busybox sh -ec 'stat -c "%u:%g %a" given; stat -c %u:%g made; cat given'
                echo $(for file in shared/given shared/made; do [ -O $file ] && echo mine; done)
                guest --privileged builtin/busybox sh -c 'mknod null c 1 3 2> /dev/null || echo no device; echo $(cat /v/file /p/file)'
                ramet volume rm kept > /dev/null
                """));
    }

    @Test
    void aVmmReachesOnlyItsOwnFiles() throws IOException {
        new StandInVmm(HOST).assertConfined();
    }

    @Test
    void withoutTheRightToUseUserfaultfdTheErrorGivesTheFix() {
        assumeFalse(
                HOST.text("ramet plugins").matches("(?s).*lazy [^\n]* yes.*"), "every user may use userfaultfd here");
        HOST.run("ramet fork $(ramet run -d builtin/busybox sleep 1000) --memory-mode lazy")
                .assertRefused("the right to use userfaultfd\nFix: "
                        + (Files.exists(Path.of("/dev/userfaultfd")) ? "ramet doctor --fix" : "use Linux 6.1"));
    }

    @Test
    void withThatRightEveryModeWorksAndGivesDiffs() {
        assumeTrue(HOST.run("test -O /dev/userfaultfd").status() == 0, "the tests cannot give this user that right");
        assertEquals("diff kept\n".repeat(3).strip(), HOST.text("""
        ramet run -d --name a builtin/busybox sleep 1000 > /dev/null; ramet snapshot create a --tag s > /dev/null
        chmod 600 /dev/userfaultfd; trap 'chmod 0 /dev/userfaultfd' EXIT
        for mode in lazy eager shared; do
            ramet clone s --name $mode --memory-mode $mode > /dev/null; ramet exec $mode sh -c 'echo kept > /dev/shm/note'
            kind=$(ramet snapshot create $mode --tag $mode --json | sed -n 's/.*"kind": "\\(.*\\)".*/\\1/p')
            echo $kind $(ramet snapshot run --snapshot $mode --exec 'cat /dev/shm/note')
        done
        """));
    }

    @Test
    void theGuestSeesEveryPartOfTheImage() {
        assertEquals("""
                /odd/first 7654 0:0 2
                /opaque/new 644 1234:5678 1
                new
                no /gone
                latin
                long
                8388612
                kept
                linked""", HOST.text("""
                ramet run --rm oci:toolbox:sparse sh -c '
                  stat -c "%n %a %u:%g %h" /odd/first /opaque/new; ls /opaque; [ -e /gone ] || echo no /gone
                  cat /odd/caf? /odd/nnn*; wc -c < /sparse; /getfattr user.note /cat
                  cat /odd/second'
                """));
    }

    /** Its listing spans many blocks, through which the guest's kernel finds its way by an index. */
    @OnBothEngines
    void everyNameOfALargeFolderIsFound(String engine) {
        HOST.use(engine);
        assertEquals("1200 1200", HOST.text("""
                mkdir -p large/many; for n in {1..1200}; do echo $n > large/many/$(printf %0100d $n); done; tar -C large -cf large.tar many
                umoci raw add-layer --image toolbox:latest --tag large large.tar
                ramet run --rm -w /many oci:toolbox:large sh -c 'echo $(cat $(seq 1200 -1 1 | xargs printf "%0100d ") | uniq | wc -l) $(ls | wc -l)'
                """));
    }

    @Test
    void fileCapabilitiesApply() {
        assertEquals(
                "CapEff:\t0000000000000400",
                HOST.text("ramet run --rm -u ada oci:toolbox:latest /cat /proc/self/status | grep CapEff"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"oci-archive", "docker-archive"})
    void archivesRun(String transport) {
        assertEquals("entry default", HOST.text("""
                skopeo copy -q oci:toolbox:configured %1$s:%1$s.tar:example.test/app:1
                ramet run --rm %1$s:%1$s.tar
                """.formatted(transport)));
    }

    @Test
    void anImageWithNoShellRunsAndItsHealthcheckApplies() {
        assertEquals("healthy\n127", HOST.text("""
                mkdir -p bare/root; cd bare; cp "$(command -v busybox)" root/sleep; tar -C root -cf layer.tar sleep
                printf '{"architecture":"amd64","os":"linux","rootfs":{"type":"layers","diff_ids":["sha256:%s"]},
                  "config":{"Cmd":["/sleep","1000"],"Healthcheck":{"Test":["CMD","/sleep","0"]}}}' $(sha256sum < layer.tar | cut -c-64) > config.json
                echo '[{"Config":"config.json","RepoTags":["bare:1"],"Layers":["layer.tar"]}]' > manifest.json
                tar -cf ../bare.tar manifest.json config.json layer.tar; ramet image load -i ../bare.tar > /dev/null
                ramet run --wait --name a bare:1 > /dev/null; ramet image rm bare:1 > /dev/null
                field $(ramet fork a) health; ramet exec a sh 2> /dev/null || echo $?
                """));
    }

    @Test
    void anImageComesFromARegistryWithALogin() {
        assertEquals("125\nentry pulled", HOST.text("""
                start_registry ada secret
                export REGISTRY_AUTH_FILE=$PWD/auth.json
                skopeo copy -q --dest-tls-verify=false --dest-creds ada:secret oci:toolbox:configured docker://127.0.0.1:15000/app:1
                ramet run --rm 127.0.0.1:15000/app:1 2> /dev/null || echo $?
                skopeo login --tls-verify=false -u ada -p secret 127.0.0.1:15000 > /dev/null
                ramet run --rm 127.0.0.1:15000/app:1 pulled
                """));
    }

    @Test
    void aCorruptLayerFailsAndLeavesNothing() {
        String before = HOST.text("find \"$RAMET_HOME/images\" -type f | sort");
        HOST.run("""
                cp -R toolbox spoilt; umoci config --image spoilt:latest --config.env NEW=1
                layer=$(ls -S spoilt/blobs/sha256/* | head -1); printf spoilt | dd of=$layer bs=1 seek=5000 conv=notrunc 2> /dev/null
                ramet run oci:spoilt:latest true
                """).assertRefused("sha256:");
        assertEquals(before, HOST.text("find \"$RAMET_HOME/images\" -type f | sort"));
    }
}
