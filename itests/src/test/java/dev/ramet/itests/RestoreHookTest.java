package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import dev.ramet.itests.rig.TestImages;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What is renewed in a clone beyond its identity. */
class RestoreHookTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser().onQuickestEngine();

    @Test
    void hooksRunOnceInEachCloneAndKeysAreNew() {
        assertEquals("never in the source\nimage user\nimage user\n6 keys\nhook says no", HOST.text("""
                ramet run -d --name a --restore-hook 'echo user $HOSTNAME >> /log; [ ! -e /fail ] || { echo hook says no; exit 3; }' builtin/busybox sleep 9999 > /dev/null
                ramet exec a sh -c 'mkdir -p /etc/ramet/restore.d /etc/ssh; cd /etc/ramet/restore.d; printf "#!/bin/sh\\necho image \\$(hostname) >> /log" > note; chmod +x note
                    cd /etc/ssh; umask 77; for type in rsa ecdsa ed25519; do echo old > ssh_host_${type}_key; done'
                ramet snapshot create a --tag s > /dev/null; ramet exec a test ! -e /log && echo never in the source
                ramet clone s --name b > /dev/null; ramet pool set s 1 > /dev/null; ramet clone s --name c > /dev/null; ramet pool set s 0 > /dev/null
                for vm in b c; do
                    ramet exec $vm sh -c 'sed "s/ $(hostname)$//" /log' | xargs; ramet cp $vm:/etc/ssh $vm
                    for key in $vm/*_key; do
                        ssh-keygen -yf $key | cmp - $key.pub
                        echo signed | ssh-keygen -qY sign -f $key -n test > signature; echo signed | ssh-keygen -qY check-novalidate -n test -s signature
                    done
                done
                echo $(cat {b,c}/*.pub | sort -u | wc -l) keys
                ramet exec a touch /fail; ramet fork a 2> error || grep -o 'hook says no' error
                """));
    }

    @Slow
    @Test
    void systemdBootsAndItsClonesServeNewHostKeys() throws IOException {
        // The kernel reports a halt in a PID namespace as SIGINT; see reboot(2). A stop that timed out would give 137.
        assertEquals("running\n9\n3\n130", HOST.text("""
                ramet run -d --name a --privileged -p 22 '%s' > /dev/null
                eventually ramet exec a systemctl is-active ssh; ramet exec a systemctl is-system-running --wait
                ramet snapshot create a --tag s > /dev/null; ramet clone s -n 2 --name c > /dev/null
                for vm in a c-1 c-2; do at=$(ramet port $vm 22); ssh-keyscan -T 60 -p ${at#*:} ${at%%:*} 2> /dev/null; done | grep -v '^#' | cut -d' ' -f3 | sort -u | wc -l
                for vm in a c-1 c-2; do ramet exec $vm cat /etc/machine-id; done | sort -u | wc -l
                ramet stop -t 120 a > /dev/null; field a exit_code
                """.formatted(TestImages.debian())));
    }
}
