package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import dev.ramet.itests.rig.TestImages;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The lab and the ledger, as their manual has them. */
@Slow
class ExamplesTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser();

    @Test
    void eachLearnerGetsALabThatOnlyTheirKeyOpens() throws IOException {
        assertEquals(
                "client\nrouted\nada is refused\n2\ncut off\nrouted",
                HOST.run("""
        export LAB_IMAGE='%s'; for name in ada bob; do ssh-keygen -qN '' -t ed25519 -f $name; done
        ramet up -f '%s/examples/lab/compose.yaml' --wait > /dev/null; ramet group snapshot lab > /dev/null; ramet down -t 0 lab > /dev/null
        for name in ada bob; do ramet group clone lab --name $name -e "LEARNER_KEY=$(cat $name.pub)" > /dev/null; done
        as() { local at=$(ramet port $2 22); ssh -qF none -i $1 -o BatchMode=yes -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null -p ${at#*:} root@${at%%:*} "$3"; }
        reach() { as $1 $1-client 'ping -c1 -W3 192.168.2.10 > /dev/null && echo routed || echo cut off'; }
        as ada ada-client hostname; reach ada; as ada bob-client true || echo ada is refused
        for name in ada bob; do as $name $name-server 'cat /etc/ssh/*.pub'; done | sort -u | wc -l
        as ada ada-router 'sysctl -q net.ipv4.ip_forward=0'; reach ada; ramet group reset ada > /dev/null; reach ada
        """.formatted(TestImages.ofExample("lab"), Checkout.ROOT), Duration.ofMinutes(15))
                        .text());
    }

    @Test
    void twentySeedsFindTheLedgersBugAndPassItsFix() throws IOException {
        assertEquals(
                "1\npaid-once\nat most 2 faults\n20\nfixed\n21 timelines",
                HOST.run("""
        export LEDGER_IMAGE='%s'; cp -R '%s/examples/ledger' .; cd ledger
        ramet sim run compose.yaml --seeds 1..20 -j 2 > table || echo $?; awk '$2 == "violated" { print $5 }' table | sort -u | tr -d :
        manifest=$(awk '$2 == "violated" && $3 > 2 { print $4; exit }' table)
        ramet sim shrink $manifest | awk 'NR == 2 && $3 > 0 && $3 <= 2 { print "at most 2 faults" }'
        ramet sim run fixed.yaml --seeds 1..20 -j 2 --out fixed | tee /dev/stderr | grep -c ' pass '
        ramet sim replay -f fixed.yaml $(dirname $manifest)/shrunk/manifest.json >&2 && echo fixed
        chromium --headless --no-sandbox --dump-dom "file://$PWD/sim-results/report.html" 2> /dev/null | grep -c '<svg.*<rect class="fault"' | sed 's/$/ timelines/'
        """.formatted(TestImages.ofExample("ledger"), Checkout.ROOT), Duration.ofMinutes(60))
                        .text());
    }
}
