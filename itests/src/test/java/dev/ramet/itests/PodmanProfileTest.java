package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import dev.ramet.itests.rig.TestImages;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The profile {@code podman}. Its system is made once, into the tests' cache. */
class PodmanProfileTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser();

    @Test
    void badSettingsAreNamedBeforeAnythingIsFetched() {
        Map.of(
                        "packages = [\"a; b\"]", "\"a; b\" is not the name of a package",
                        "files = [\"alone\"]", "is not HOST:GUEST",
                        "files = [\"absent:/etc/x\"]", "absent is not a file or folder")
                .forEach((setting, cause) -> HOST.run(
                                "printf '[guest.podman]\\n%s' > \"$RAMET_HOME/config.toml\"; ramet setup --profile podman"
                                        .formatted(setting))
                        .assertRefused(cause));
    }

    @Slow
    @Test
    void runsTheImageInPodmanBesideOtherContainers() throws IOException {
        Files.writeString(HOST.folder().resolve("note"), "from a file\n");
        String settings = "[guest.podman]\npackages = ['jq']\nfiles = ['%s/note:/etc/note']\n".formatted(HOST.folder());
        Path online = Files.createDirectory(HOST.folder().resolve("online"));
        Files.writeString(online.resolve("config.toml"), settings);
        Files.writeString(HOST.home().resolve("config.toml"), settings);
        Checkout.setUpProfile("podman", online);

        assertEquals(
                """
                running
                from a file
                workload
                no copy
                by sshfs
                rootful 0
                rootless 1000
                a c
                4
                by c
                by sshfs
                status 7
                a""",
                HOST.run("""
                mkdir shared; ssh-keygen -qN '' -t ed25519 -f shared/key; echo by sshfs > shared/file
                ramet run -d --name a --profile podman -p 22 -v ./shared:/s -v kept:/v '%s' sh -c '
                    mkdir -p /run/sshd /root/.ssh; cp /s/key.pub /root/.ssh/authorized_keys; /usr/sbin/sshd; trap "exit 7" TERM; sleep 9999 & wait' > /dev/null
                system() { ramet exec --vm -u "$1" a sh -ec "$2"; }
                system root 'systemctl is-system-running; cat /etc/note; podman ps --format json | jq -r ".[].Names[]"
                    [ $(du -sm /var/lib/containers | cut -f1) -lt 5 ] && echo no copy'
                eventually ramet exec a pgrep sshd; ramet exec --vm -i a sh -c 'umask 77; cat > /key' < shared/key
                system root 'sshfs -o IdentityFile=/key,StrictHostKeyChecking=no 127.0.0.1:/s /mnt 2> /dev/null; cat /mnt/file; umount /mnt'
                tar -C "$(dirname "$(command -v busybox)")" -c busybox | ramet exec --vm -i a sh -c 'cat > /tmp/image.tar'
                inner='cd; podman import -q /tmp/image.tar inner > /dev/null; podman run --rm inner /busybox awk "NR == 1 { print \\$2 }" /proc/self/uid_map'
                echo rootful $(system root "$inner"); echo rootless $(system ramet "$inner")
                ramet exec a sh -c 'echo a > /v/note'; ramet snapshot create a --tag s > /dev/null; ramet clone s --name c > /dev/null
                ramet exec c sh -c 'echo c >> /v/note; echo $(cat /v/note)'
                for vm in a c; do
                    [ $(ramet exec $vm cat /etc/machine-id) = $(ramet exec --vm $vm cat /etc/machine-id) ]; ramet exec $vm cat /etc/machine-id
                    at=$(ramet port $vm 22); ssh-keyscan -T 60 -t ed25519 -p ${at#*:} ${at%%:*} 2> /dev/null | grep -v '^#' | cut -d' ' -f3
                done | sort -u | wc -l
                ramet exec c sh -c 'echo by c > /s/file; cat /s/file'; cat shared/file
                ramet rm -f -t 0 c > /dev/null; ramet stop -t 120 a > /dev/null; echo status $(field a exit_code)
                ramet start a > /dev/null; ramet exec a cat /v/note; ramet volume rm -f kept > /dev/null
                """.formatted(TestImages.debian()), Duration.ofMinutes(30))
                        .text());
    }
}
