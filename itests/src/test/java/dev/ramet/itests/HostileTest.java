package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Guests that misbehave, another user who pries, and input past the limits. The daemon has a sixth of its usual heap. */
class HostileTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser();

    @BeforeAll
    static void capTheDaemon() {
        HOST.setVariable("RAMET_JAVA_OPTIONS", "-Xmx128m -XX:+ExitOnOutOfMemoryError");
        HOST.text("ramet daemon stop");
    }

    @Slow
    @Test
    void aFloodAndASilenceCostLittleAndHoldNobodyUp() {
        assertEquals("served\nbounded\ntimed out\nserved", HOST.text("""
                printf '[vm]\\nlog_mib = 2\\nguest_timeout = 5' > "$RAMET_HOME/config.toml"
                for vm in honest silent; do ramet run -d --name $vm builtin/busybox sleep 999; done > /dev/null; pid=$(daemon_pid)
                id=$(ramet run -d --name flood builtin/busybox yes $(printf %01000d 0)); cd "$RAMET_HOME/vms/$id"
                ramet exec -d --vm flood sh -c 'yes > /dev/console'; ramet exec flood yes > >(sleep 60) & unread=$!
                kill -STOP $(field silent pid); ramet exec silent true 2> ~/said & waiting=$!
                for round in 1 2; do eventually test -e output.log.1; first=$(stat -c %y output.log.1); eventually eval '[ "$(stat -c %y output.log.1)" != "$first" ]'; done
                ramet exec honest echo served
                [ $(cat *.log* | wc -c) -lt $((7 << 20)) ]; echo bounded; kill $unread $(pgrep -P $unread); ramet rm -f -t 0 flood > /dev/null
                wait $waiting && exit 1; grep -q 'within 5 s' ~/said; echo timed out; ramet rm -f -t 0 silent > /dev/null
                ramet exec honest echo served; [ $(daemon_pid) = $pid ]
                """));
    }

    @Test
    void anotherUserReachesNothingEvenInAHomeThatIsOpenToAll() {
        assumeTrue(Checkout.isRoot(), "only root can become another user");
        assertEquals("", HOST.text("""
                export RAMET_HOME=$PWD/open; mkdir -m 755 open shared; chmod 755 .; umask 0; secret=s3cret$RANDOM
                trap 'ramet pool prune; ramet rm -f -t 0 -a; ramet daemon stop; chmod 700 .' EXIT
                printf '[web]\\nlisten = "9477"' > open/config.toml; echo KEY=$secret > env; chmod 600 env open/config.toml
                { ramet run -d --name a --env-file env -v data:/v -v ./shared:/s builtin/busybox sh -c 'echo $KEY; sleep 999'; ramet snapshot create a --tag warm; ramet clone warm; } > /dev/null
                other() { setpriv --reuid 65534 --regid 65534 --clear-groups "$@"; }
                other ls open | grep daemon.sock > /dev/null
                find open -mindepth 1 -print0 | other xargs -0 sh -c 'for each; do [ ! -r "$each" ] && [ ! -w "$each" ] || echo open: $each; done' -
                other sh -c 'cat /proc/[0-9]*/cmdline /proc/[0-9]*/environ 2> /dev/null || true' > seen; grep -ao $secret seen || true
                ss -Hxl | grep ' @' || true; ss -Htuln | grep -v ':9477 ' || true
                exec > /dev/null
                """));
    }

    @Test
    void inputPastALimitIsRefusedByName() {
        HOST.text("""
                ramet daemon start; pid=$(daemon_pid); many() { head -c $1 /dev/zero | tr '\\0' "$2"; }
                mkdir -p image; cd image; echo '{"rootfs": {"diff_ids": []}}' > config.json; tar cf layer.tar config.json
                archive() { tar cf ../image.tar *; }
                echo '[{"Config": "config.json", "Layers": ['$(yes '"layer.tar"' | head -n 1025 | paste -sd,)']}]' > manifest.json; archive; fails '1,\\?024' ramet image load -i ../image.tar
                many 100000 '[' > manifest.json; archive; fails 'nest' ramet image load -i ../image.tar
                many 5000000 ' ' > manifest.json; archive; fails '4 MiB' ramet image load -i ../image.tar; cd
                truncate -s 2T hole; tar --sparse -cf hole.tar hole; rm hole; umoci init --layout bomb; umoci new --image bomb:1; umoci raw add-layer --image bomb:1 hole.tar
                fails '1 TiB' ramet image pull oci:bomb:1
                { printf 'services: '; many 100000 '['; } > compose.yaml; fails 'Nesting Depth' ramet up -f compose.yaml; fails 'Nesting Depth' ramet sim plan compose.yaml --seed 1
                fails 'over the limit' ramet up -f /dev/zero; fails 'over the limit' ramet run --env-file /dev/zero builtin/busybox true
                { printf 'a = '; many 100000 '['; } > "$RAMET_HOME/config.toml"; ramet ls &> said; grep -qi nest said
                { printf '['; yes a. | head -n 100000 | tr -d '\\n' || true; echo 'a]'; } > "$RAMET_HOME/config.toml"; ramet ls &> said; grep -qi nest said
                [ $(daemon_pid) = $pid ]
                """);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "agent",
                "requests",
                "tar",
                "key-store",
                "gate",
                "gofer",
                "console",
                "stand-in",
                "screen",
                "layers",
                "plan"
            })
    void theParsersInCStandFuzzingUnderSanitizers(String fuzzer) {
        String said = HOST.text("make -s -C '%s/native' FUZZ_OUT=\"$HOME\" fuzz-%s".formatted(Checkout.ROOT, fuzzer));
        assertTrue(said.matches("[1-9][0-9]{4,} (frames|inputs)"), said);
    }
}
