package dev.ramet.itests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ramet.itests.rig.ApiClient;
import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import dev.ramet.itests.rig.TestImages;
import java.io.IOException;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The HTTP API as its owner uses it. {@code TokenTest} has the limited tokens. */
class ApiTest {
    private static final String SLEEPER = "'image': 'builtin/busybox', 'command': ['sleep', '999']";
    private static final String LINES = "-H 'Accept: application/x-ndjson'";

    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser().onQuickestEngine();

    @Test
    void aRetriedCreateMakesOneVmWhichIsUsedForkedAndReset() {
        ApiClient api = ApiClient.ofOwner(HOST);
        String key = "-H 'Idempotency-Key: one'";
        String id =
                api.send("POST", "/vms", "{" + SLEEPER + ", 'name': 'a'}", key).get("id");
        assertEquals(
                id,
                api.send("POST", "/vms", "{" + SLEEPER + ", 'name': 'a'}", key).get("id"));
        api.send("POST", "/vms", "{" + SLEEPER + "}", key).assertError(409, "conflict", "another request");

        assertEquals(
                "5", api.send("PUT", "/vms/a/file?path=/new/note", "first", "").get("size"));
        assertEquals("a", api.post("/snapshots", "{'vm': 'a', 'tag': 'noted'}").get("source"));
        List<String> forks =
                api.post("/vms/a/forks", "{'count': 2, 'labels': {'try': 'x'}}").each("name");
        assertEquals("first more", api.shell(forks.getFirst(), "had=$(cat /new/note); echo $had more | tee /new/note"));
        assertEquals(
                "first",
                api.get("/vms/" + forks.getLast() + "/file?path=/new/note").text());

        ApiClient.Reply page = api.get("/vms?limit=2");
        assertEquals(List.of("a", forks.getFirst()), page.each("name"));
        assertEquals(
                204,
                api.call("DELETE", "/vms/" + forks.getFirst() + "?force=true", "")
                        .status());
        assertEquals(
                List.of(forks.getLast()),
                api.get("/vms?limit=2&after=" + page.get("next")).each("name"));
        assertEquals(List.of(forks.getLast()), api.get("/vms?label=try%3Dx").each("name"));

        api.call("DELETE", "/vms/a/file?path=/new", "");
        api.get("/vms/a/file-info?path=/new/note").assertError(404, "not-found", "/new/note");
        assertNotEquals(id, api.post("/vms/a/reset", "{'snapshot': 'noted'}").get("id"));
        assertEquals(List.of("/new/note"), api.get("/vms/a/directory?path=/new").each("path"));
    }

    @Slow
    @Test
    void aRetriedCopyOfAGroupIsMadeOnceWithOrWithoutAName() {
        HOST.text("""
                echo 'services: {main: {image: builtin/busybox, command: sleep 999}}' > one.yaml
                ramet up -f one.yaml --name source; ramet group snapshot source --tag cut; ramet down -t 0 source
                """);
        ApiClient api = ApiClient.ofOwner(HOST);
        String named = "{'snapshot': 'cut', 'name': 'copy'}";
        for (String request : List.of(named, "{'snapshot': 'cut'}")) {
            String key = "-H 'Idempotency-Key: " + request.length() + "'";
            assertEquals(
                    api.send("POST", "/groups", request, key).get("created"),
                    api.send("POST", "/groups", request, key).get("created"));
        }
        api.send("POST", "/groups", named, "-H 'Idempotency-Key: other'").assertError(409, "conflict", "copy");
        assertEquals(2, api.get("/groups").each("name").size());
        HOST.text("ramet down -t 0 $(ramet group ls -q); ramet snapshot rm cut");
    }

    @Slow
    @Test
    void aCommandIsBoundedInTimeAndOutputAndEndsWithItsClient() {
        ApiClient api = ApiClient.ofOwner(HOST);
        api.post("/vms", "{" + SLEEPER + ", 'name': 'a', 'environment': {'A': 'b'}}")
                .json();
        assertEquals(
                "{\"exit_code\":3,\"timed_out\":false,\"stdout\":\"in\",\"stderr\":\"b c /tmp\\n\",\"truncated\":false}",
                api.post(
                                "/vms/a/exec",
                                "{'command': ['sh', '-c', 'cat; echo $A $B $PWD >&2; exit 3'], 'input': 'in', 'environment': {'B': 'c'}, 'working_directory': '/tmp'}")
                        .text());
        assertEquals("127", api.post("/vms/a/exec", "{'command': ['absent']}").get("exit_code"));
        ApiClient.Reply flood = api.post("/vms/a/exec", "{'command': ['head', '-c', '5000000', '/dev/zero']}");
        assertEquals("4194304 true", flood.get("stdout").length() + " " + flood.get("truncated"));
        List<JsonNode> lines = api.send(
                        "POST",
                        "/vms/a/exec",
                        "{'command': ['sh', '-c', 'echo early; sleep 77'], 'timeout_seconds': 3}",
                        LINES)
                .lines();
        assertEquals("early\n", textOf(lines));
        assertEquals("{\"exit_code\":137,\"timed_out\":true}", lines.getLast().toString());
        HOST.text("eventually ended a 'sleep 77'; " + api.curl("/vms/a/exec") + " " + LINES + """
                 -d '{"command": ["sleep", "88"]}' & eventually runs a 'sleep 88'; kill $!; eventually ended a 'sleep 88'
                """);
    }

    @Slow
    @Test
    void aLogCarriesOnFromAnOffsetAndSaysWhatItHasDropped() {
        ApiClient api = ApiClient.ofOwner(HOST);
        api.post(
                        "/vms",
                        "{'image': 'builtin/busybox', 'name': 'a', 'command': ['sh', '-c', 'seq 3; sleep 2; printf four']}")
                .json();
        assertEquals("1\n2\n3\nfour", textOf(api.get("/vms/a/logs?follow=true").lines()));
        assertEquals("3\nfour", textOf(api.get("/vms/a/logs?tail=2").lines()));
        assertEquals("", textOf(api.get("/vms/a/logs?tail=0").lines()));
        assertEquals("our", textOf(api.get("/vms/a/logs?offset=7").lines()));
        assertEquals(
                List.of("create", "start", "exit"),
                api.get("/events?since=" + api.get("/vms/a").get("created")).lines().stream()
                        .map(event -> event.get("kind").asText())
                        .toList());

        HOST.text(
                "printf '[vm]\\nlog_mib = 4\\n' > \"$RAMET_HOME/config.toml\"; ramet run --name b builtin/busybox head -c 9000000 /dev/zero > /dev/null");
        List<JsonNode> lines = api.get("/vms/b/logs").lines();
        assertEquals(
                9_000_000,
                lines.getFirst().get("dropped_bytes").asInt() + textOf(lines).length());
        assertEquals(9_000_000, lines.getLast().get("offset").asInt());
    }

    @Slow
    @Test
    void badRequestsAreRefusedByNameAndLeaveNothing() {
        ApiClient api = ApiClient.ofOwner(HOST);
        Map.of(
                        "{" + SLEEPER + ", 'memory': 1}",
                        "no field \"memory\"",
                        "{" + SLEEPER + ", 'cpus': '2'}",
                        "cpus has the wrong type",
                        "{" + SLEEPER + ", 'ttl_seconds': 0}",
                        "ttl_seconds must be from 1",
                        "{" + SLEEPER + ", 'mounts': ['./a:/a']}",
                        "must be absolute",
                        "{" + SLEEPER + ", 'labels': {'ramet.api.tenant': 'x'}}",
                        "begin with ramet.",
                        "{" + SLEEPER + ", 'user': 'a\\u0000'}",
                        "zero byte",
                        "{'snapshot': 'a', 'cpus': 1}",
                        "a clone has its snapshot's",
                        "[".repeat(1000),
                        "nesting depth",
                        "{}",
                        "image or snapshot is missing")
                .forEach((body, cause) -> api.post("/vms", body).assertError(400, "invalid", cause));
        HOST.text("head -c 1048577 /dev/zero > large");
        api.call("POST", "/vms", "--data-binary @large").assertError(413, "too-large", "1048576");
        api.call("POST", "/vms", "--data-binary @large -H 'Transfer-Encoding: chunked'")
                .assertError(413, "too-large", "1048576");
        api.get("/vms?lable=a").assertError(400, "invalid", "no parameter \"lable\"");
        assertTrue(api.post(
                                "/vms",
                                "{'image': 'builtin/busybox', 'command': ['false'], 'health_command': 'false', 'wait': true}")
                        .status()
                >= 400);
        assertEquals(List.of(), api.get("/vms").each("name"));
    }

    @Slow
    @Test
    void beyondLoopbackItNeedsTlsAndAToken() {
        HOST.run("ramet serve --listen " + TestHost.OUTSIDE + ":9477").assertRefused("without TLS");
        assertEquals("401 200\n200", HOST.text("""
                openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out server.pem -subj /CN=ramet -addext subjectAltName=IP:%1$s 2> /dev/null
                fails 'both a certificate and its key' ramet serve --tls-key key.pem
                fails 'no unencrypted key' ramet serve --tls-key server.pem --tls-certificate server.pem
                rm -f url; ramet serve --listen %1$s:9477 --tls-certificate server.pem --tls-key key.pem > url & trap "kill $!" EXIT; eventually grep -q ^https url
                code() { curl -s --cacert server.pem -o /dev/null -w '%%{http_code}' "$@"; }; token=$(sed 's/.*=//' url)
                echo $(code https://%1$s:9477/v1/vms) $(code --oauth2-bearer $token https://%1$s:9477/v1/vms); not code http://%1$s:9477/v1/vms -f > /dev/null
                printf '[web]\\nlisten = "%1$s:9478"\\ntls_certificate = "%%s"\\ntls_key = "%%s"\\n' $PWD/server.pem $PWD/key.pem > "$RAMET_HOME/config.toml"
                quietly ramet ls; eventually code https://%1$s:9478; code --oauth2-bearer $token https://%1$s:9478/v1/self
                """.formatted(TestHost.OUTSIDE)));
    }

    @Test
    void theNextDaemonHasTheLoopbackPortOnceItHasStartedOrSaysWhyNot() {
        assertEquals("200 200", HOST.text("""
                eval "$(ramet env api --tcp)"
                status() { curl -s -o /dev/null -w '%{http_code}\\n' -H "Authorization: Bearer $RAMET_API_TOKEN" $RAMET_API_URL/v1/vms; }
                ramet daemon stop; ramet daemon start; first=$(status)

                ramet daemon stop; socat TCP-LISTEN:${RAMET_API_URL##*:},bind=127.0.0.1,reuseaddr,fork /dev/null &> /dev/null & holder=$!
                eventually socat /dev/null TCP:${RAMET_API_URL#http://}
                fails 'already in use' ramet env api --tcp
                kill $holder; wait $holder || true
                quietly ramet env api --tcp; echo $first $(status)
                """));
    }

    /** Generated names of images and projects lead nowhere, since the test host has no network, and its folder no project. */
    @Slow
    @Test
    void schemathesisFindsNoAnswerThatBreaksTheSpecification() throws IOException {
        HOST.run("""
                eval "$(ramet env api --tcp)"; cp '%s/itests/src/test/api/schemathesis.toml' .
                # Schemathesis sends back what it has read, so a workload's command must end at once as an exec.
                idle='[ $$ != 1 ] || sleep 9999'; ramet run -d --name subject --stop-timeout 1 builtin/busybox sh -c "$idle"; ramet snapshot create subject --tag warm
                echo "services: {one: {image: builtin/busybox, command: [sh, -c, '${idle//$/\\$\\$}'], stop_grace_period: 1s}}" > stack.yaml; ramet up -f stack.yaml --name stack
                PYTHONPATH='%s' python3 -m schemathesis.cli run $RAMET_API_URL/v1/openapi.yaml -H "Authorization: Bearer $RAMET_API_TOKEN" --seed 1 >&2
                for tag in $(ramet group ls --snapshots -q); do ramet snapshot rm -f $tag; done
                """.formatted(Checkout.ROOT, TestImages.schemathesis()), Duration.ofMinutes(30))
                .text();
    }

    private static String textOf(List<JsonNode> lines) {
        return lines.stream()
                .map(line ->
                        new String(Base64.getDecoder().decode(line.path("data").asText()), UTF_8))
                .collect(Collectors.joining());
    }
}
