package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.itests.rig.OnBothEngines;
import dev.ramet.itests.rig.SecureWorld;
import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import dev.ramet.itests.rig.World;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Egress rules that have a name, and changes of rules, against a stand-in for a CDN. */
@Slow
class NameRuleTest {
    @RegisterExtension
    @Order(1)
    static final TestHost HOST = TestHost.asThisUser().withGvisor();

    @RegisterExtension
    @Order(2)
    static final World WORLD = new World(HOST);

    @RegisterExtension
    @Order(3)
    static final SecureWorld SECURE = new SecureWorld(HOST, WORLD);

    /** Its source has asked for the name, and it does not ask again. */
    @OnBothEngines
    void aCloneReachesAnAddressThatItRemembers(String engine) {
        HOST.use(engine);
        assertEquals("192.0.2.2\n192.0.2.2\nclosed", WORLD.text("""
                serve a --allow only4.test:80; try a tcp only4.test 80
                b=$(ramet fork a); try $b tcp 203.0.113.10 80; try $b tcp 203.0.113.20 80
                """));
    }

    @Test
    void aNameRuleOpensNoOtherSiteAtItsAddress() {
        assertEquals("""
                true hello a.good.test
                hello a.good.test:8080
                closed
                closed
                closed
                closed
                closed
                closed
                2
                egress-allowed a http a.good.test:8080
                egress-allowed a tls a.good.test:443
                egress-refused a http b.good.test:8080 at 203.0.113.10
                egress-refused a tcp 203.0.113.10:80
                egress-refused a tls ?:443 at 203.0.113.10
                egress-refused a tls a.bad.test:443 at 203.0.113.10
                egress-refused a tls b.good.test:443 at 203.0.113.10
                egress-refused a udp 203.0.113.10:80""", SECURE.text("""
                serve a --allow a.good.test,a.bad.test
                ask a -insecure -show issuer https://a.good.test/; ask a http://a.good.test:8080/
                for url in https://b.good.test https://a.bad.test https://203.0.113.10 http://b.good.test:8080; do
                  ask a -insecure -at 203.0.113.10:$([[ $url = https* ]] && echo 443 || echo 8080) $url/
                done
                try a tcp 203.0.113.10 80; try a udp 203.0.113.10 80; wc -l < seen
                ramet events --stream=false --filter vm=$(field a id) | cut -d' ' -f2- | grep ^egress | grep -v ' dns ' | LC_ALL=C sort -u
                """));
    }

    @ParameterizedTest
    @ValueSource(strings = {"rootless", "bridged", "routed"})
    void everyPlainRequestIsCheckedAndAPortsRulePassesTheRest(String mode) {
        assertEquals(
                "hello a.good.test\n20000000\nBearer x ping\n192.0.2.2\n192.0.2.2\nclosed\n0",
                SECURE.text("""
                serve a -e T=x --network %s --allow a.good.test:8080,a.good.test:443,only4.test:80
                ramet exec a sh -c 'for host in a b; do printf "GET / HTTP/1.1\\r\\nHost: $host.good.test\\r\\n\\r\\n"; sleep 2; done |
                  nc a.good.test 8080' 2> /dev/null | grep hello || true
                ask a -upload 20000000 http://a.good.test:8080/count; ask a -bearer T http://a.good.test:8080/socket
                try a tcp only4.test 80; try a udp only4.test 80
                ask a -insecure -at a.good.test:443 https://b.good.test/; grep -c b.good seen || true
                """.formatted(mode)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"rootless", "bridged"})
    void rulesChangeWhileItRunsAndWhatIsTakenAwayEnds(String mode) {
        assertEquals(
                "cut\nclosed\nclosed\nhello a.good.test\nmore\nhello a.bad.test\ncut\nclosed\nhello a.bad.test\n192.0.2.2",
                SECURE.text("""
                serve a --network %s
                follow() { ramet exec -d a sh -c "rm -f /out; https-probe -insecure https://a.good.test/endless > /out"; eventually ramet exec a grep -q more /out; }
                was_cut() { eventually ramet exec a grep -q cut /out; ramet exec a tail -1 /out; }
                change() { ramet update "$@" a > /dev/null; }
                follow; change --egress deny; was_cut; ask a -insecure https://a.good.test/; try a tcp 203.0.113.20 80
                change --allow a.good.test; ask a -insecure https://a.good.test/
                follow; change --allow a.good.test,a.bad.test; sleep 1; ramet exec a tail -1 /out; ask a -insecure https://a.bad.test/
                change --allow a.bad.test; was_cut; ramet daemon stop; ask a -insecure https://a.good.test/; ask a -insecure https://a.bad.test/
                change --egress allow; try a tcp only4.test 80
                """.formatted(mode)));
    }
}
