package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.Terminal;
import dev.ramet.itests.rig.TestHost;
import dev.ramet.itests.rig.TestImages;
import java.io.IOException;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The main job on gVisor, without root and with no setting; when it is passed over; and its boundary. */
class GvisorTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asOrdinaryUser().withGvisor();

    @BeforeAll
    static void makeImage() {
        HOST.assumeGvisor();
        assumeTrue(HOST.text("ramet setup").contains("native"), "KVM works here, and comes first");
        TestImages.toolbox(HOST);
    }

    @Test
    void passesItsSuite() {
        HOST.runAsOwner("""
                export RAMET_HOME=$PWD/owners-home RAMET_CACHE='%s/gvisor'
                '%s/itests/lab/suite' 'suites.BuiltIn$Gvisor'
                """.formatted(Checkout.WORK, Checkout.ROOT)).text();
    }

    @Test
    void runsPublishesSnapshotsClonesAndTravelsThroughACrash() {
        assertEquals("gvisor native\nsource source clone source source\n5 5 5\nsource", HOST.text("""
                quietly ramet run --wait --name a -p 80 --health-check http://localhost/p builtin/busybox sh -c 'echo source > /p; httpd -f -h /'
                echo $(field a hypervisor) $(field a accelerator)
                quietly ramet snapshot create a --tag s; quietly ramet clone s -n 2 --name c
                quietly ramet pool set s 1; quietly ramet clone s --name pooled; quietly ramet pool set s 0
                quietly ramet snapshot export s file; quietly ramet snapshot import file --tag moved; quietly ramet clone moved --name far
                ramet exec c-2 sh -c 'echo clone > /p'; kill -9 $(daemon_pid)
                each() { for vm in a c-1 c-2 pooled far; do "$@"; done; }
                page() { busybox wget -qO- http://$(ramet port $vm 80)/p; }; each page | xargs
                ask() { ramet exec $vm sh -c "$1"; }; kinds() { each ask "$1" | sort -u | wc -l; }
                echo $(kinds hostname) $(kinds 'cat /etc/machine-id') $(kinds 'head -c 16 /dev/urandom | md5sum')
                vm=far; quietly ramet restart -t 0 far; eventually page; page
                """));
    }

    @Test
    void autoPassesItOverAndSaysWhy() {
        assertEquals("""
                qemu a privileged container
                qemu systemd
                qemu the guest profile distro
                qemu a disk image
                qemu the capability NET_ADMIN
                qemu the shared volume common, whose locks hold between VMs""", HOST.text("""
                choose() { vm=$(ramet create "$@" 2> said); echo $(field $vm hypervisor) $(sed -n 's/.*since gvisor is not made for \\(.*\\)\\./\\1/p' said); }
                choose --privileged builtin/busybox
                choose builtin/busybox /sbin/init
                choose --profile distro builtin/busybox
                mkdir -p packed; choose --disk-dir packed:/p builtin/busybox
                choose --cap-add NET_ADMIN builtin/busybox
                quietly ramet volume create --shared common; choose -v common:/c builtin/busybox
                quietly ramet rm -a; quietly ramet volume rm common
                """));
    }

    @Test
    void whatItCannotServeIsRefusedWithTheFlagThatHelps() {
        HOST.text("""
                fails 'privileged container.*--hypervisor qemu' ramet run --hypervisor gvisor --privileged builtin/busybox
                quietly ramet run -d --name a builtin/busybox sleep 1000; quietly ramet snapshot create a --tag s
                fails 'lazy.*--hypervisor qemu' ramet clone s --memory-mode lazy
                fails '--balloon 0' ramet balloon a 100
                [ $(ramet ls -aq | wc -l) = 1 ]
                """);
    }

    /** Laid out as gVisor's releases are. Ramet only looks beside {@code runsc}, and never runs it. */
    @Test
    void aRunscOfTheHostsIsUsedOnlyWhenTheSettingsNameIt() {
        assertEquals("served", HOST.text("""
                mkdir -p release/gvisor-bin; cp /bin/false release/runsc; cp $RAMET_CACHE/hypervisors/gvisor-* release/gvisor-bin/gvisor_sentry
                export PATH=$PWD/release:$PATH RAMET_HOME=$PWD/release/home RAMET_CACHE=$PWD/release/cache; trap 'quietly ramet daemon stop' EXIT
                serve='ramet run --rm --hypervisor gvisor --network none builtin/busybox echo served'
                fails 'gVisor is not installed' $serve
                printf '[hypervisor.gvisor]\\nbinary = "runsc"\\n' > "$RAMET_HOME/config.toml"; $serve
                """));
    }

    @Test
    void anImageKeepsItsOwnersAndModesAndIsConvertedOnce() {
        assertEquals(
                "/odd/first 7654 0:0 2\n/opaque/new 644 1234:5678 1\nnew latin long 8388612\n1\nlow port",
                HOST.text("""
                for vm in a b; do quietly ramet run -d --name $vm oci:toolbox:sparse sleep 1000; done
                ramet exec a sh -c 'stat -c "%n %a %u:%g %h" /odd/first /opaque/new; [ ! -e /gone ] && echo $(ls /opaque; cat /odd/caf? /odd/nnn*; wc -c < /sparse)'
                stat -c %i "$RAMET_HOME"/vms/*/image.erofs | uniq | wc -l
                ramet exec -u ada a sh -c 'echo low port > /tmp/p; httpd -p 80 -h /tmp; wget -qO- 127.0.0.1/p'
                """));
    }

    @Test
    void volumesAndSharesKeepOwnersAndAClonesArePrivate() {
        assertEquals("12:34 0 secret\nkept clone\nkept source\nsource\nkept", HOST.text("""
                mkdir shared; echo source > shared/page
                quietly ramet run -d --name a -v ./shared:/s -v kept:/v builtin/busybox sleep 1000
                ramet exec a sh -c 'echo secret > /s/given; chown 12:34 /s/given; chmod 0 /s/given; echo kept > /v/file'
                [ -O shared/given ]; b=$(ramet fork a)
                ramet exec $b sh -c 'echo $(stat -c "%u:%g %a" /s/given; cat /s/given); echo clone > /s/page; echo $(cat /v/file /s/page); rm /v/file'
                echo $(ramet exec a cat /v/file /s/page); cat shared/page
                quietly ramet rm -f -t 0 -a; ramet run --rm -v kept:/v builtin/busybox cat /v/file; quietly ramet volume rm kept
                """));
    }

    @Test
    void oneThatOutgrowsAVolumeIsStoppedAndCanThenClearUp() {
        assertEquals("""
                ramet: it was stopped because the volume small had outgrown its 16 MiB; "ramet volume create --size" makes a larger one
                137 16777216
                cleared""", HOST.text("""
                quietly ramet pull builtin/busybox; quietly ramet volume create --size 16m small
                ramet run --rm -v small:/v builtin/busybox sh -c 'for i in $(seq 300); do dd if=/dev/zero bs=1M count=8 >> /v/f 2> /dev/null; sleep 0.1; done' 2>&1 || status=$?
                echo $status $(ramet volume ls --json | sed -n 's/.*"size_bytes": \\([0-9]*\\).*/\\1/p')
                ramet run --rm -v small:/v builtin/busybox sh -c 'sleep 2; rm /v/f; echo cleared'; quietly ramet volume rm small
                """));
    }

    @Slow
    @ParameterizedTest
    @CsvSource({"its disk, :, /f", "its disk, rm /f, /f", "its copy of its volumes and shared folders, :, /s/f"})
    void aCloneThatOutgrowsAFolderIsStoppedEvenIfItHidesTheFile(String folder, String hiding, String file) {
        assertEquals(
                "exited it was stopped because %s had outgrown its 1024 MiB".formatted(folder),
                HOST.text("""
                ramet daemon stop; printf '[storage.tree]\\ndisk_gib = 1\\n[volume]\\nsize_gib = 1\\n' > "$RAMET_HOME/config.toml"
                trap 'rm "$RAMET_HOME/config.toml"; ramet daemon stop' EXIT
                mkdir -p small; quietly ramet run -d --name a -v ./small:/s builtin/busybox sh -c 'echo > %2$s; sleep 1000'
                eventually ramet exec a test -s %2$s; b=$(ramet fork a)
                not ramet exec $b sh -c 'exec 3>> %2$s; %1$s; for i in $(seq 100); do dd if=/dev/zero bs=1M count=32 >&3 2> /dev/null; sleep 0.1; done'
                quietly ramet wait $b || :; echo $(field $b status) $(field $b error | cut -d';' -f1); [ $(field a status) = running ]
                """.formatted(hiding, file)));
    }

    @Test
    void watchersHearOfTheHostsChangesWhichAreNotMadeTwice() {
        assertEquals("""
                /s c old
                /s n new
                /s c new
                /s c
                /s n folder
                /s c folder
                /s e old
                /one c
                /f c fixed
                /s n own
                /s c own
                /s c last""", HOST.text("""
                mkdir watched unwritable; echo > watched/old; echo > watched/last; echo > unwritable/fixed; echo > one
                quietly ramet run -d --name a -v ./watched:/s -v ./unwritable:/f:ro -v ./one:/one builtin/busybox sleep 1000; is a hypervisor gvisor
                musl-gcc -static -o watched/watch -x c - <<< '#include <stdio.h>
                    #include <sys/inotify.h>
                    #include <unistd.h>
                    int main(int count, char **paths) {
                        static char bytes[4096]; int watches = inotify_init();
                        for (int i = 1; i < count; i++) inotify_add_watch(watches, paths[i], IN_CREATE | IN_MODIFY | IN_ATTRIB);
                        dprintf(2, "watching");
                        for (long length; (length = read(watches, bytes, sizeof bytes)) > 0;)
                            for (struct inotify_event *e = (void *)bytes; (char *)e < bytes + length; e = (void *)(e + 1) + e->len)
                                dprintf(1, "%s %c%s%.*s\\n", paths[e->wd], e->mask & IN_CREATE ? 110 : e->mask & IN_MODIFY ? 99 : 101, e->len ? " " : "", e->len, e->name);
                    }'
                ramet exec a /s/watch /s /f /one > seen 2> said & trap "kill $!" EXIT; eventually grep watching said
                after() { eval "$1"; eventually grep -x "$2" seen; }
                after 'echo more >> watched/old' '/s c old'
                after 'echo text > draft; touch -d @1000 draft; mv draft watched/new' '/s c new'; [ $(stat -c %Y watched/new) = 1000 ]
                after 'rm watched/new' '/s c'
                after 'mkdir watched/folder' '/s c folder'
                after 'chmod 600 watched/old' '/s e old'
                after 'echo more >> one' '/one c'
                after 'echo more >> unwritable/fixed' '/f c fixed'
                quietly ramet snapshot create a --tag s; ramet exec a sh -c 'echo text > /s/own'
                after 'echo more >> watched/last' '/s c last'
                [ "$(ls watched | xargs)" = 'folder last old own watch' ]; uniq seen
                """));
    }

    @Slow
    @Test
    void oneThatMovesToTheEmulatorGetsTheEmulatorsSize() {
        assertEquals("gvisor 4\nqemu 2", HOST.text("""
                ramet daemon stop; export RAMET_JAVA_OPTIONS='-XX:ActiveProcessorCount=4 -Dramet.default.mib=512'; trap 'ramet daemon stop' EXIT; mkdir both
                for vm in a b; do quietly ramet create --name $vm -v ./both:/s builtin/busybox sleep 1000; done
                echo $(field a hypervisor) $(field a cpus); quietly ramet start a; echo $(field a hypervisor) $(field a cpus)
                """));
    }

    /** A copy of the block device is what a power cut would leave of it. */
    @Test
    void whatWasSyncedSurvivesThePowerOfTheHost() {
        assumeTrue(Checkout.isRoot(), "only root can mount a file system");
        HOST.runAsOwner("""
                truncate -s 256m host.img; mke2fs -q -t ext4 -E root_owner=65534:65534 host.img
                mkdir host after; mount -o loop,commit=600 host.img host
                """).text();
        try {
            HOST.text("""
                    export RAMET_HOME=$PWD/host/home; trap 'ramet rm -f -t 0 -a; ramet daemon stop' EXIT; mkdir host/share
                    ramet run -d --name a -v volume:/v -v ./host/share:/s builtin/busybox sleep 1000; is a hypervisor gvisor
                    ramet exec a sh -c 'for at in / /v /s; do echo SYNCED_TEXT | dd of=$at/synced conv=fsync; done; echo LOOSE_TEXT > /v/loose'
                    cp host.img cut.img
                    """);
            assertEquals("SYNCED_TEXT\n".repeat(3).strip(), HOST.runAsOwner("""
                    mount -o loop cut.img after; trap 'umount after' EXIT; find after '(' -name synced -o -name loose ')' -exec cat {} +
                    """).text());
        } finally {
            HOST.runAsOwner("umount -l host; rm -f host.img cut.img").text();
        }
    }

    @Test
    void aServerOnItsLoopbackIsReachedOnlyThroughAPublishedPort() {
        assertEquals("near\nnear\nclosed", HOST.text("""
                quietly ramet network create lan
                quietly ramet run --wait --name a --network lan -p 80 --health-check http://localhost/p builtin/busybox \\
                    sh -c 'echo near > /p; httpd -p 127.0.0.1:81 -h /; httpd -f -p 127.0.0.1:80 -h /'
                for vm in a $(ramet fork a); do busybox wget -qO- http://$(ramet port $vm 80)/p; done
                ramet run --rm --network lan builtin/busybox sh -c 'wget -qO- a:81/p || echo closed' 2> /dev/null
                quietly ramet rm -f -t 0 -a; quietly ramet network rm lan
                """));
    }

    @Test
    void oneThatOutgrowsItsMemoryIsKilledAndThatIsReported() {
        assertEquals("137 true gvisor", HOST.text("""
                ramet run --name hog -m 64m builtin/busybox tail /dev/zero 2> said || status=$?
                grep -q 'ran out of its 64 MiB' said; echo $status $(field hog out_of_memory) $(field hog hypervisor)
                """));
    }

    @Test
    void aTerminalHasItsSizeAndItsInterruptKey() {
        try (Terminal terminal = new Terminal(HOST)) {
            terminal.type("ramet run --rm -it -e PS1='in> ' builtin/busybox sh; echo status $?")
                    .await("^in>");
            terminal.resize(30, 90)
                    .type(
                            "until [ \"$(stty size)\" = '30 90' ]; do sleep 0.1; done; sh -c 'echo asleep; exec sleep 1000'")
                    .await("^asleep")
                    .keys("C-c")
                    .await("^asleep\\n.*\\nin>");
            terminal.type("exit $?").await("^status 130");
        }
    }

    @Test
    void aGuestSeesNothingOfTheHostAndCannotLeaveAShare() {
        assertEquals("sleep\n0", HOST.text("""
                mkdir -p given fixed; echo secret > beside; ln -sf ../beside given/near; ln -sf $PWD/beside given/far; echo fixed > fixed/file
                socat -u UNIX-LISTEN:given/socket CREATE:reached & trap "kill $!" EXIT; eventually test -S given/socket
                musl-gcc -static -o given/call -x c - <<< '#include <sys/socket.h>
                    #include <sys/un.h>
                    int main(void) { struct sockaddr_un to = {AF_UNIX, "/s/socket"}; return connect(socket(AF_UNIX, SOCK_STREAM, 0), (void *)&to, sizeof to) < 0; }'
                quietly ramet run -d --name a --cap-add MKNOD -v ./given:/s -v ./fixed:/f:ro builtin/busybox sleep 1000; is a hypervisor gvisor
                for attempt in 'cat /s/near' 'cat /s/far' 'cat /s/../beside' 'ls /host' 'echo x > /f/file' /s/call 'mknod /s/disk b 8 0' \\
                    'cp /bin/busybox /s/root; chmod u+s /s/root'; do not ramet exec a sh -c "$attempt" 2> /dev/null; done
                ramet exec a ps -o comm | grep -vx 'COMMAND\\|ps\\|ramet-reaper'; [ ! -e reached ]
                find given '(' -type b -o -type c -o -perm /6000 ')' | wc -l
                """));
    }

    @Test
    void aSentryThatWasTakenOverReachesOnlyItsOwnFolder() throws IOException {
        new StandInVmm(HOST).assertSentryConfined();
    }
}
