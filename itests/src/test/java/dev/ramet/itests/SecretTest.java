package dev.ramet.itests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.itests.rig.ApiClient;
import dev.ramet.itests.rig.OnBothEngines;
import dev.ramet.itests.rig.SecureWorld;
import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import dev.ramet.itests.rig.World;
import java.util.Base64;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Secrets, with real guests and a stand-in for the servers. */
class SecretTest {
    private static final String VALUE = "sk-live/0123456789";
    private static final String STARS = "*".repeat(VALUE.length());
    private static final String START =
            "secret KEY " + VALUE + " --host api.good.test --host api.good.test:8443,api.good.test:9443\n";

    @RegisterExtension
    @Order(1)
    static final TestHost HOST = TestHost.asThisUser().withGvisor();

    @RegisterExtension
    @Order(2)
    static final World WORLD = new World(HOST);

    @RegisterExtension
    @Order(3)
    static final SecureWorld SECURE = new SecureWorld(HOST, WORLD);

    @Test
    void theServerGetsTheValueAndTheGuestOnlyAPlaceholder() {
        assertEquals("""
                ramet-KEY-placeholder
                Bearer %1$s | Bearer %1$s Bearer+**%1$s\s
                true hello other.good.test
                HTTP/2.0 api.good.test /echo Bearer %2$s
                HTTP/2.0 other.good.test / Bearer ramet-KEY-placeholder""".formatted(STARS, VALUE), SECURE.text(START + """
                serve a --secret KEY; ramet exec a sh -c 'echo $KEY'
                ask a -bearer KEY -show X-Echo https://api.good.test/echo
                ask a -bearer KEY -insecure -show issuer https://other.good.test/; cat seen
                """));
    }

    @Slow
    @ParameterizedTest
    @ValueSource(strings = {"rootless", "bridged", "routed"})
    void everyModeAndPolicyCarriesIt(String mode) {
        assertEquals("hello api.good.test\n".repeat(3) + "closed\n3", SECURE.text(START + """
                serve a --network %s --secret KEY=TOKEN
                for policy in '--egress allow' '--egress public' '--allow api.good.test' '--allow other.good.test'; do
                  ramet update $policy a > /dev/null; ask a -bearer TOKEN https://api.good.test/
                done
                grep -c sk-live seen
                """.formatted(mode)));
    }

    @Slow
    @Test
    void basicAuthenticationHidesNeitherThePlaceholderNorTheValue() {
        String sent = Base64.getEncoder().encodeToString(("ada:" + VALUE).getBytes(UTF_8));
        String[] lines = SECURE.text(START + """
                serve a --secret KEY; ask a -basic KEY https://api.good.test/echo; cat seen
                """).split("\n");
        assertTrue(
                lines[0].startsWith("Basic " + "*".repeat(sent.length())) && lines[0].endsWith(" " + STARS), lines[0]);
        assertFalse(lines[0].contains(sent.substring(8, 24)), lines[0]);
        assertEquals("HTTP/2.0 api.good.test /echo Basic " + sent, lines[1]);
    }

    @Slow
    @Test
    void aServerThatNegotiatesNothingGetsTheOlderHttp() {
        assertEquals("hello old.good.test\nHTTP/1.1 old.good.test / Bearer for-all-below", SECURE.text("""
                secret KEY for-all-below --host '*.good.test'; serve a --secret KEY
                ask a -bearer KEY https://old.good.test/; cat seen
                """));
    }

    @Slow
    @Test
    void theValueGoesToNoOtherServer() {
        assertEquals("""
                421
                421
                502
                https://a.bad.test/ | 302
                hello api.good.test
                hello a.bad.test
                true hello a.bad.test
                HTTP/2.0 api.good.test /away Bearer %s""".formatted(VALUE), SECURE.text(START + """
                serve a --secret KEY
                for version in -http1=true -http1=false; do ask a $version -bearer KEY -host a.bad.test https://api.good.test/; done
                ask a -bearer KEY https://api.good.test:9443/
                ask a -bearer KEY -show Location https://api.good.test/away
                ask a -bearer KEY -host api.good.test http://a.bad.test:8080/
                ask a -bearer KEY -host a.bad.test http://api.good.test:8080/
                ask a -bearer KEY -insecure -show issuer -at api.good.test:443 https://a.bad.test/
                grep sk-live seen
                """));
    }

    @Slow
    @Test
    void streamsWebSocketsAndBothVersionsOfHttpWork() {
        assertEquals("""
                HTTP/1.1 20000000
                HTTP/2.0 20000000
                HTTP/1.1 20000000
                HTTP/2.0 20000000
                first
                first
                got one, got two, Bearer %1$s
                Bearer %1$s ping
                Bearer sk-%2$s
                Bearer %1$s
                502
                /a%%2Fb/../c?q={a|b}%%20
                //a/b?
                /a%%2Fb/../c?q={a|b}%%20
                //a/b?""".formatted(STARS, STARS.substring(3)), SECURE.text(START + """
                serve a --secret KEY
                for port in 443 8443; do
                  for version in -http1=true -http1=false; do ask a $version -show protocol -upload 20000000 https://api.good.test:$port/count; done
                done
                for version in -http1=true -http1=false; do ramet exec a sh -c "https-probe $version https://api.good.test/endless | head -1"; done
                ask a -bearer KEY https://api.good.test/lines; ask a -bearer KEY https://api.good.test/socket
                ask a -bearer KEY https://api.good.test/drip; ask a -bearer KEY https://api.good.test/packed; ask a https://api.good.test/encoded
                for port in 443 8443; do
                  for path in '/a%2Fb/../c?q={a|b}%20' '//a/b?'; do ask a "https://api.good.test:$port$path" > /dev/null; tail -1 seen | cut -d' ' -f3; done
                done
                """));
    }

    @Slow
    @OnBothEngines
    void aCloneCanHaveAnotherAndNothingStoredHasEither(String engine) {
        assertEquals("""
                Bearer %s
                Bearer second-value
                Bearer second-value
                Bearer second-value
                403
                Bearer second-value
                secrets.json""".formatted(VALUE), SECURE.text(START + """
                secret OTHER second-value --host api.good.test; secret FAR third-value --host a.bad.test
                sent() { ask $1 -bearer KEY https://api.good.test/ > /dev/null; tail -1 seen | cut -d' ' -f4-; }
                serve a --hypervisor %s --secret KEY; ask a -bearer KEY https://api.good.test/echo > /dev/null
                ramet snapshot create a --tag s > /dev/null
                sent $(ramet clone s); b=$(ramet clone s --secret OTHER=KEY); sent $b; ramet reset $b > /dev/null; sent $b
                ramet pool set s 1; sent $(ramet clone s --secret OTHER=KEY); ramet pool set s 0
                fails 'no secret in the variable NEW' ramet clone s --secret OTHER=NEW
                fails 'is for' ramet clone s --secret FAR=KEY
                ramet snapshot export s s.ramet > /dev/null; ramet snapshot import s.ramet --tag t > /dev/null
                ask $(ramet clone t) -bearer KEY https://api.good.test/; sent $(ramet clone t --secret OTHER=KEY)
                { ramet inspect a; ramet inspect $b; ramet secret ls --json; ramet events --stream=false; ramet logs a; } > "$RAMET_HOME/listings" 2>&1
                (cd "$RAMET_HOME"; grep -rlF -D skip -e sk-live/0123 -e second-value . | cut -c3-; rm listings)
                """.formatted(engine)));
    }

    @Slow
    @Test
    void aChangeOrARemovalHoldsAtOnceAndNothingPassesWithoutTheDaemon() {
        assertEquals(
                "changed-value\n403\nhello api.good.test\nclosed\nhello api.good.test\n2", SECURE.text(START + """
                serve a -p 80 --secret KEY
                secret KEY changed-value --replace; ask a -bearer KEY https://api.good.test/ > /dev/null; sed 's/.* //' seen
                ramet secret rm KEY > /dev/null; ask a -bearer KEY https://api.good.test/; ask a https://api.good.test/
                secret KEY changed-value --host api.good.test
                ramet exec a sh -ec 'mkdir -p /w/cgi-bin; cd /w/cgi-bin; httpd -h /w
                  printf "#!/bin/sh\\necho; https-probe -bearer KEY https://api.good.test/ 2> /dev/null" > ask; chmod +x ask'
                at=$(ramet port a 80)/cgi-bin/ask; ramet daemon stop; curl -s $at
                ramet daemon start; eventually eval 'curl -s $at | grep hello > answer'; cat answer; grep -c Bearer seen
                """));
    }

    @Slow
    @Test
    void composeFilesAndTheApiSetThem() {
        ApiClient api = ApiClient.ofOwner(HOST);
        SECURE.text("true");
        assertEquals(
                "KEY",
                api.send("PUT", "/secrets/KEY", "{'value': 'by-the-api', 'hosts': ['*.good.test']}", "")
                        .get("name"));
        assertFalse(api.get("/secrets").text().contains("by-the-api"));
        String vm = api.post(
                        "/vms",
                        "{'image': 'oci:%s/probe', 'command': ['sleep', '999'], 'secrets': ['KEY'], 'egress': 'deny'}"
                                .formatted(HOST.folder()))
                .get("name");
        String ask = "https-probe -bearer KEY https://a.good.test/";
        assertEquals("closed", api.shell(vm, ask));
        assertEquals(
                "deny",
                api.send("PUT", "/vms/" + vm + "/egress", "{'egress': 'deny', 'allow': ['a.good.test']}", "")
                        .get("egress"));
        assertEquals("hello a.good.test", api.shell(vm, ask));
        assertEquals(
                "hello b.good.test\nclosed\n" + "hello b.good.test\n".repeat(2) + "closed\nclosed\n2 2",
                SECURE.text("""
                mkdir -p app; cat > app/compose.yaml <<END
                services:
                  job:
                    image: oci:$PWD/probe
                    command: sleep 999
                    x-ramet: {allow: [b.good.test], secrets: [KEY=TOKEN]}
                END
                (cd app; ramet up > /dev/null); ask app-job -bearer TOKEN https://b.good.test/; ask app-job https://a.good.test/
                ramet group snapshot app --tag s > /dev/null; secret OTHER for-the-copy --host '*.good.test'
                secret FAR for-another --host far.test; fails 'is for' ramet group clone s --secret FAR=TOKEN
                fails 'no secret "NONE"' ramet group clone s --secret NONE=TOKEN
                fails 'two secrets' ramet group clone s --secret OTHER=TOKEN --secret KEY=TOKEN
                fails 'variable NEW' ramet group clone s --secret OTHER=NEW; ramet group clone s --name copy --secret OTHER=TOKEN > /dev/null
                for _ in 1 2; do ask copy-job -bearer TOKEN https://b.good.test/; ramet group reset copy > /dev/null; done
                for group in app copy; do
                  ramet update --egress deny $group-job > /dev/null; ramet group reset $group > /dev/null; ask $group-job https://b.good.test/
                done
                echo $(grep -c by-the-api seen) $(grep -c for-the-copy seen)
                { ramet down -t 0 app; ramet down -t 0 copy; ramet snapshot rm -f s; } > /dev/null
                """));
    }

    @Slow
    @Test
    void aLimitedTokenHasOnlyItsTemplatesSecrets() {
        HOST.assumeGvisor();
        SECURE.text(START + "serve a --secret KEY; ramet snapshot create a --tag s");
        ApiClient api = ApiClient.ofToken(HOST, "ada --template s --template builtin/busybox");
        api.get("/secrets").assertError(403, "forbidden", "owner");
        api.post("/vms", "{'image': 'builtin/busybox', 'secrets': ['KEY']}").assertError(403, "forbidden", "secrets");
        api.post("/vms", "{'snapshot': 's', 'secrets': ['KEY']}").assertError(403, "forbidden", "secrets");
        String vm = api.post("/vms", "{'snapshot': 's'}").get("name");
        api.send("PUT", "/vms/" + vm + "/egress", "{'egress': 'allow'}", "")
                .assertError(403, "forbidden", "wider egress");
        api.shell(vm, "https-probe -bearer KEY https://api.good.test/");
        assertEquals("1", SECURE.text("ramet token revoke --remove ada > /dev/null; grep -c sk-live seen"));
    }

    @Slow
    @Test
    void badInputIsRefusedByItsCause() {
        assertEquals("HTTP/2.0 api.good.test / Bearer saved-value", SECURE.text("""
                create() { local value=$1; shift; printf "$value" | ramet secret create "$@"; }
                fails '--host' create value KEY; fails 'not 192.0.2.1' create value KEY --host 192.0.2.1
                fails 'not [*].com' create value KEY --host '*.com'; fails 'is one line' create 'two\\nlines' KEY --host a.test
                fails 'from 4 to' create '' KEY --host a.test; fails 'valid name' create value ../KEY --host a.test
                fails 'no secret "KEY"' ramet run --secret KEY oci:probe true
                create '\\357\\273\\277saved-value\\r\\n\\r\\n' KEY --host API.good.test > /dev/null
                fails '--replace' create value KEY --host a.test
                fails 'both a value and a secret' ramet run --secret KEY -e KEY=x oci:probe true
                fails 'a secret does not go with' ramet run --secret KEY --network none oci:probe true
                fails 'variable of its own' ramet run --secret KEY --secret KEY oci:probe true
                ramet run --rm --secret KEY oci:probe https-probe -bearer KEY https://api.good.test/ > /dev/null; cat seen
                """));
    }
}
