package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumingThat;

import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.TestHost;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;

/** What a guest would find if it took over its VMM. A stand-in tries things in the VMM's place, and then becomes it. */
record StandInVmm(TestHost host) {
    private static final String STAND_IN = """
            #define _GNU_SOURCE
            #include <fcntl.h>
            #include <netinet/in.h>
            #include <sched.h>
            #include <signal.h>
            #include <stdio.h>
            #include <sys/mount.h>
            #include <sys/stat.h>
            #include <unistd.h>
            #define TRY(what, call) if ((call) >= 0) dprintf(2, "could %s\\n", what)
            int main(int count, char **arguments) {
                if (count > 2) {
                    TRY("read its image", open(IMAGE, O_RDONLY));
                    TRY("read its snapshot", open(MEMORY, O_RDONLY));
                    TRY("write its own folder", open("vmm/note", O_WRONLY | O_CREAT, 0600));
                    TRY("write its snapshot", open(MEMORY, O_RDWR));
                    TRY("unprotect its snapshot", chmod(MEMORY, 0666));
                    TRY("write a sealed layer", open("disk-1.qcow2", O_RDWR));
                    TRY("write its image", open(IMAGE, O_RDWR));
                    TRY("read its record", open("vm.json", O_RDONLY));
                    TRY("plant a file", symlink("/", "planted"));
                    TRY("see the daemon's socket", access("../../daemon.sock", F_OK));
                    TRY("see snapshots", access("../../snapshots", F_OK));
                    TRY("see /etc/passwd", access("/etc/passwd", F_OK));
                    TRY("see /proc", access("/proc/self", F_OK));
                    TRY("find another process", kill(-1, 0));
                    TRY("mount", mount("none", "vmm", "tmpfs", 0, 0));
                    TRY("make a namespace", unshare(CLONE_NEWUSER));
                    struct sockaddr_in listener = {AF_INET, htons(18000), {htonl(INADDR_LOOPBACK)}};
                    TRY("reach the host's loopback", connect(socket(AF_INET, SOCK_STREAM, 0), (void *)&listener, sizeof listener));
                }
                return execv(*arguments = PROGRAM, arguments);
            }
            """;

    void assertConfined() throws IOException {
        assertEquals(List.of("read its image", "read its snapshot", "write its own folder"), deeds("""
                engine=qemu program=/usr/bin/qemu-system-x86_64 image=image.squashfs memory=ram.backing stand_in=stand-in binary=stand-in
                """));
    }

    /** It is handed its files as descriptors, and has a /proc of its own for the processes that it runs the guest in. */
    void assertSentryConfined() throws IOException {
        assertEquals(List.of("write its own folder", "see /proc"), deeds("""
                mkdir -p false/gvisor-bin; cp /bin/false false/runsc
                engine=gvisor program=$(echo $RAMET_CACHE/hypervisors/gvisor-*) image=image.erofs memory=memory stand_in=false/gvisor-bin/gvisor_sentry binary=false/runsc
                """));
    }

    private List<String> deeds(String variables) throws IOException {
        Files.writeString(host.folder().resolve("stand-in.c"), STAND_IN);
        List<String> lines = host.text(variables + """
                ramet run -d --name a --hypervisor $engine --network none builtin/busybox sleep 1000 > /dev/null
                musl-gcc -static -o $stand_in -DPROGRAM=\\"$program\\" -DIMAGE=\\"$image\\" -DMEMORY=\\"$memory\\" stand-in.c
                busybox httpd -f -p 127.0.0.1:18000 & trap "kill $!" EXIT
                printf '[hypervisor.%s]\\nbinary = "%s"\\n[confinement]\\nreadable = ["%s", "/lib", "/lib64"]' \\
                    $engine $PWD/$binary $program > "$RAMET_HOME/config.toml"
                clone=$(ramet fork a); sed -n 's/^could //p' "$RAMET_HOME/vms/$(field $clone id)/vmm.log"
                grep -E '^(Uid|CapEff|CapBnd|NoNewPrivs|Seccomp_filters)' /proc/$(field $clone pid)/status | cut -f2
                """).lines().toList();
        assertEquals(List.of("0".repeat(16), "0".repeat(16), "1"), lines.subList(lines.size() - 4, lines.size() - 1));
        // The keeper's filter and the VMM's own, on top of any that the tests run under.
        assertTrue(Integer.parseInt(lines.getLast()) >= 2, lines::toString);
        // Without root, the tests' user namespace shows this user as root.
        assumingThat(Checkout.isRoot(), () -> assertNotEquals("0", lines.get(lines.size() - 5)));
        return lines.subList(0, lines.size() - 5);
    }
}
