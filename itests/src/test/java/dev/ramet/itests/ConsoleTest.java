package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Who reaches the web console, and the metrics. {@link ConsoleBrowserTest} uses the page. */
class ConsoleTest {
    static final String SERVE = """
            rm -f url; ramet serve > url & serving=$!; trap 'kill $serving' EXIT; eventually grep -q token url
            export CONSOLE_URL=$(< url); site=${CONSOLE_URL%/*}; token=${CONSOLE_URL#*=}
            code() { curl -s -o /dev/null -w '%{http_code}' "$@"; }
            """;

    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser();

    @Test
    void onlyItsOwnPageWithTheTokenIsAnswered() {
        assertEquals("""
                200 200 200
                401 401 401 401 401 401
                403 403 403 403
                405 400 404
                400
                200""", HOST.text(SERVE + """
                socket=(-H 'Connection: Upgrade' -H 'Upgrade: websocket' -H 'Sec-WebSocket-Version: 13' -H 'Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==')
                echo $(code $CONSOLE_URL) $(code --oauth2-bearer $token $site/v1/vms) $(code -H "Origin: $site" $CONSOLE_URL)
                echo $(code $site/) $(code $site/metrics) $(code $site/v1/vms?token=x$token) $(code $site/v1/vms/a/stop -d {}) \\
                    $(code "${socket[@]}" $site/v1/vms/a/exec?command=sh) $(code --path-as-is $site/console.js/../metrics)
                echo $(code -H 'Host: rebound.example' $CONSOLE_URL) $(code -H 'Origin: http://127.0.0.1:1' $CONSOLE_URL) \\
                    $(code -H 'Origin: null' $CONSOLE_URL) $(code "${socket[@]}" -H 'Origin: http://other.example' "$site/v1/vms/a/exec?command=sh&token=$token")
                echo $(code -X DELETE $CONSOLE_URL) $(code --oauth2-bearer $token $site/v1/vms --json '[') $(code --oauth2-bearer $token $site/api/state)
                stat -c %a "$RAMET_HOME/web.token"
                ramet daemon stop; eventually curl -f $CONSOLE_URL; code $CONSOLE_URL; [ $(wc -l < url) = 1 ]
                """));
        HOST.run("ramet serve --listen 0.0.0.0:9477").assertRefused("only on loopback");
        HOST.run("ramet serve --listen 99999").assertRefused("is not an address");
        HOST.run(SERVE + "ramet serve --listen ${site#http://}").assertRefused("Address already in use");
    }

    @Slow
    @Test
    void aDeletedOrReplacedTokenIsDeadInEveryServerAndSocket() {
        assertEquals("200 200\n401 401\n401 401 200 200\n401 200", HOST.text("""
                printf '[web]\\nlisten = "9477"' > "$RAMET_HOME/config.toml"
                quietly ramet run -d --name a builtin/busybox sleep 999
                """ + SERVE + """
                both() { echo $(code $site/metrics?token=$1) $(code 127.0.0.1:9477/metrics?token=$1); }
                terminal() { curl -s -m 100 -H 'Connection: Upgrade' -H 'Upgrade: websocket' -H 'Sec-WebSocket-Version: 13' \\
                    -H 'Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==' -N "$site/v1/vms/a/exec?command=sh&terminal=true&token=$token" > terminal.frames; }
                logs() { curl -s -m 100 --oauth2-bearer $token -N -D logs.head "$site/v1/vms/a/logs?follow=true" > logs.frames; }
                both $token; terminal & logs & eventually runs a sh; eventually grep -q ' 200 ' logs.head
                rm "$RAMET_HOME/web.token"; both $token; eventually ended a sh
                for kind in terminal logs; do eventually grep -q 'token has' $kind.frames; done
                ramet serve > second & trap "kill $serving $!" EXIT; eventually grep -q token second; new=$(sed 's/.*=//' second)
                echo $(both $token) $(both $new)
                own=$(printf 'x%.0s' {1..40}); rm "$RAMET_HOME/web.token"; echo $own > "$RAMET_HOME/web.token"
                echo $(code $site/metrics?token=$new) $(code $site/metrics?token=$own)
                rm "$RAMET_HOME/web.token"
                """));
    }

    @Test
    void theSettingsKeepMetricsThatPromtoolAccepts() {
        HOST.assumeUserfaultfd();
        String metrics = HOST.text("""
                printf '[web]\\nlisten = "9477"' > "$RAMET_HOME/config.toml"
                ramet run -d --name a builtin/busybox sleep 999 > /dev/null; ramet snapshot create a --tag warm > /dev/null
                ramet pool set warm 1 --memory-mode lazy > /dev/null; ramet clone warm --name b > /dev/null; ramet exec b true
                curl -fs --oauth2-bearer $(< "$RAMET_HOME/web.token") 127.0.0.1:9477/metrics > metrics; promtool check metrics < metrics >&2
                ramet stats --json b | quietly grep '"memory_bytes": [1-9]'
                rm "$RAMET_HOME/config.toml"; ramet ls > /dev/null; eventually eval '! curl 127.0.0.1:9477'; cat metrics
                """);
        for (String line : List.of(
                "vms\\{status=\"running\"} 2",
                "clone_duration_seconds_count [1-9]",
                "pool_hits_total\\{kind=\"user\",source=\"warm\"} 1",
                "page_faults_total\\{snapshot=\"warm\"} [1-9][0-9]*",
                "vm_memory_bytes\\{vm=\"b\"} [1-9][0-9]{6,}",
                "cache_bytes [1-9][0-9]{6,}")) {
            assertTrue(metrics.lines().anyMatch(one -> one.matches("ramet_" + line)), line + " in " + metrics);
        }
    }

    @Test
    void aTerminalThatIsNotReadHoldsItsFloodInTheGuest() {
        HOST.runClient("SlowPage", SERVE + "ramet run -d --name flood builtin/busybox sleep 999");
        HOST.text("eventually ended flood yes");
    }
}
