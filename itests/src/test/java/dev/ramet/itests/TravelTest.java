package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import dev.ramet.itests.rig.TestImages;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Disk-only snapshots, and snapshots that go to another home. */
@Slow
class TravelTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser();

    private static final String SOURCE = """
            ramet run -d --name source -m 256m -p 80 builtin/busybox httpd -f -h / > /dev/null
            ramet exec source sh -c 'echo in memory > /dev/shm/note; echo on disk > /note'
            """;

    /** It has no image, and its cache has no guest, which could not be fetched from here. */
    private static final String OTHER_HOME = """
            export RAMET_HOME=$PWD/other RAMET_CACHE=$PWD/other-cache; mkdir -p other
            printf '[vm]\\nkvm_probe_timeout = 3' > other/config.toml
            trap 'ramet rm -fa > /dev/null; ramet daemon stop; rm -rf other; kill $(jobs -p) 2> /dev/null || true' EXIT
            """;

    @Test
    void anExportedSnapshotNeedsNothingOfTheHomeThatItLeft() {
        assertEquals("small\ns\ns is intact\nin memory\non disk\ncopy", HOST.text(SOURCE + """
                ramet snapshot create source --tag s > /dev/null; ramet snapshot export s 'a file' > /dev/null
                [ $(stat -c %s 'a file') -lt 50000000 ] && echo small
                """ + OTHER_HOME + """
                ramet snapshot import 'a file'; ramet snapshot verify s; ramet clone s --name c > /dev/null
                busybox wget -qO- http://$(ramet port c 80)/dev/shm/note
                ramet stop -t 0 c > /dev/null; ramet start c > /dev/null; ramet exec c cat /note
                ramet snapshot import 'a file' --tag copy
                """));
        HOST.run("ramet snapshot import 'a file'").assertRefused("the snapshot s exists");
        HOST.run("ramet snapshot export s absent/file").assertRefused("does not exist");
        HOST.run("head -c -1000 'a file' > cut; ramet snapshot import cut --tag t")
                .assertRefused("truncated or altered");
        HOST.run(
                        "printf altered | dd of='a file' bs=1 seek=9000000 conv=notrunc; ramet snapshot import 'a file' --tag t")
                .assertRefused("truncated or altered");
        HOST.run("ramet snapshot import /etc/passwd").assertRefused("not an exported snapshot");
        assertEquals("s", HOST.text("ls -A \"$RAMET_HOME/snapshots\" | grep -v ^cache-"));
    }

    /** The home's own manifest is edited, so that its export has what a stranger could put into one. */
    @Test
    void anImportHasNoSayInWhatRametKeepsAboutAVm() {
        assertEquals("0", HOST.text("""
                quietly ramet run -d --name source -m 256m builtin/busybox sleep 999
                for tag in label file; do quietly ramet snapshot create source --tag $tag --disk-only; done; ramet daemon stop
                edit() {
                    local manifest=$RAMET_HOME/snapshots/$1/manifest.json; chmod u+w "$manifest"
                    /usr/bin/python3 -c "import json, sys; m = json.load(open(sys.argv[1])); del m['check']; $2; json.dump(m, open(sys.argv[1], 'w'))" "$manifest"
                }
                edit label "m['resolved']['spec']['labels']['ramet.api.tenant'] = 'another'"
                : > "$RAMET_HOME/snapshots/file/network.json"; empty=$(head -c 8 /dev/zero | sha256sum | cut -c -64)
                edit file "m['machine_files'] = ['network.json']; m['digests']['network.json'] = 'sha256:$empty'"
                for tag in label file; do quietly ramet snapshot export $tag $tag.ramet; done
                fails 'its files are not those' ramet snapshot import file.ramet --tag refused
                fails "poses as one of Ramet's own" ramet clone file
                quietly ramet snapshot import label.ramet --tag moved
                grep -c ramet.api "$RAMET_HOME/snapshots/moved/manifest.json" || true
                """));
    }

    @Test
    void aSnapshotGoesThroughARegistry() {
        TestImages.toolbox(HOST);
        assertEquals(
                "s\nin memory\nanother kind of artifact\nno such image\ns", HOST.text(SOURCE + """
                start_registry; skopeo copy -q --dest-tls-verify=false oci:toolbox:latest docker://127.0.0.1:15000/image
                ramet snapshot create source --tag s > /dev/null; ramet snapshot push s 127.0.0.1:15000/team/db:warm > /dev/null
                """ + OTHER_HOME + """
                ramet snapshot pull 127.0.0.1:15000/team/db:warm; ramet snapshot run --snapshot s --exec 'cat /dev/shm/note'
                ramet snapshot pull 127.0.0.1:15000/image 2> error || grep -o 'another kind of artifact' error
                ramet snapshot pull 127.0.0.1:15000/team/db:absent 2> error || grep -o 'no such image' error
                ls -A other/snapshots
                """));
    }

    /** The host's own OpenSSH is copied in, with its libraries. */
    @Test
    void clonesOfADiskBootWithKeysOfTheirOwn() {
        assertEquals("disk-only\nwritable\n3 keys\n3 machines\non disk\nno memory\nsame key", HOST.text(SOURCE + """
                tar -chf - /usr/bin/ssh-keygen $(ldd /usr/bin/ssh-keygen | grep -o '/[^ ]*') 2> /dev/null | ramet exec -i source tar -xf - -C /
                ramet exec source sh -c 'mkdir -p /etc/ssh; ssh-keygen -q -t ed25519 -N "" -f /etc/ssh/ssh_host_ed25519_key'
                ramet pause source > /dev/null; ramet snapshot create source --disk-only --tag d --json | sed -n 's/.*"kind": "\\(.*\\)".*/\\1/p'
                ramet unpause source > /dev/null; ramet exec source sh -c 'echo writable > /after; sync; cat /after'
                ramet clone d -n 2 --name c > /dev/null
                each() { for vm in source c-1 c-2; do ramet exec $vm cat $1; done | sort -u | wc -l; }
                echo $(each /etc/ssh/ssh_host_ed25519_key.pub) keys; echo $(each /etc/machine-id) machines
                ramet exec c-1 sh -c 'cat /note; [ -e /dev/shm/note -o -e /after ] || echo no memory'
                key() { ramet exec c-1 cat /etc/ssh/ssh_host_ed25519_key.pub; }; before=$(key)
                ramet stop -t 0 c-1 > /dev/null; ramet start c-1 > /dev/null; [ "$before" = "$(key)" ] && echo same key
                """));
        HOST.run("ramet clone d --memory-mode lazy").assertRefused("holds only a disk");
        HOST.run("ramet snapshot create source --tag s; ramet clone s --hypervisor other")
                .assertRefused("only a --disk-only snapshot can move");
    }
}
