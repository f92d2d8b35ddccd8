package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ramet.itests.rig.ApiClient;
import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import dev.ramet.itests.rig.World;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the bearer of a limited token can and cannot do. */
@Slow
class TokenTest {
    private static final String SLEEPER = "'image': 'builtin/busybox', 'command': ['sleep', '999']";

    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser().withGvisor();

    @RegisterExtension
    static final World WORLD = new World(HOST);

    @BeforeEach
    void needsAnEngineThatIsABoundary() {
        HOST.assumeGvisor();
    }

    @AfterEach
    void revokeAll() {
        HOST.text("ramet token ls | awk 'NR > 1 { print $1 }' | xargs -r ramet token revoke");
    }

    @Test
    void itSeesOnlyItsOwnVmsSnapshotsAndEvents() {
        ApiClient ada = ApiClient.ofToken(HOST, "ada --template builtin/busybox");
        ApiClient bob = ApiClient.ofToken(HOST, "bob --template builtin/busybox");
        String key = "-H 'Idempotency-Key: same'";
        String adas = ada.send("POST", "/vms", "{" + SLEEPER + "}", key).get("name");
        String bobs = bob.send("POST", "/vms", "{" + SLEEPER + "}", key).get("name");
        String snapshot =
                ada.post("/snapshots", "{'vm': '" + adas + "', 'tag': 'work'}").get("name");
        String clone = ada.post("/vms", "{'snapshot': 'work'}").get("name");
        HOST.text("ramet clone %s --name owners; ramet fork %s; ramet run -d builtin/busybox sleep 999"
                .formatted(snapshot, adas));

        assertEquals(List.of(adas, clone), ada.get("/vms").each("name"));
        assertEquals(List.of(bobs), bob.get("/vms").each("name"));
        assertEquals(List.of(), bob.get("/snapshots").each("name"));
        assertEquals(
                Set.of(bobs),
                bob.get("/events?since=2020-01-01T00:00:00Z").lines().stream()
                        .map(event -> event.get("name").asText())
                        .collect(Collectors.toSet()));
        for (String other : List.of(adas, "owners")) {
            bob.get("/vms/" + other + "/logs").assertError(404, "not-found", "no VM");
            bob.post("/vms/" + other + "/exec", "{'command': ['true']}").assertError(404, "not-found", "no VM");
            bob.post("/snapshots", "{'vm': '" + other + "'}").assertError(404, "not-found", "no VM");
        }
        bob.post("/vms", "{'snapshot': '" + snapshot + "'}").assertError(404, "not-found", "no snapshot");
        bob.post("/vms/" + bobs + "/reset", "{'snapshot': '" + snapshot + "'}")
                .assertError(404, "not-found", "no snapshot");
        bob.call("DELETE", "/snapshots/" + snapshot + "?force=true", "").assertError(404, "not-found", "no snapshot");
        assertNotEquals(
                snapshot,
                bob.post("/snapshots", "{'vm': '" + bobs + "', 'tag': 'work'}").get("name"));
        for (String path : List.of("/groups", "/pools", "/images", "/../metrics", "/../")) {
            bob.get(path).assertError(403, "forbidden", "owner");
        }
    }

    @Test
    void itReachesNothingOfTheHostUnlessThatWasGranted() {
        HOST.text("""
                mkdir -p granted/below; echo hello > granted/note
                ramet run -d --name mounting -v ./granted:/x builtin/busybox sleep 999; ramet snapshot create mounting --tag mounting
                ramet run -d --name reaching --forward-localhost 8001 builtin/busybox sleep 999; ramet snapshot create reaching --tag reaching
                """);
        ApiClient plain =
                ApiClient.ofToken(HOST, "plain --template builtin/busybox --template mounting --template reaching");
        String folder = HOST.folder() + "/granted";
        Map.of(
                        SLEEPER + ", 'mounts': ['" + folder + ":/x:ro']",
                        "the mount at /x",
                        SLEEPER + ", 'mounts': ['volume:/x']",
                        "the mount at /x",
                        SLEEPER + ", 'ports': ['0.0.0.0::80']",
                        "choose the host's port",
                        SLEEPER + ", 'egress': 'allow'",
                        "the egress",
                        SLEEPER + ", 'allow': ['10.0.0.0/8']",
                        "wider egress",
                        SLEEPER + ", 'hypervisor': 'qemu'",
                        "be emulated",
                        SLEEPER + ", 'owner_pid': 1",
                        "only the owner",
                        "'image': 'oci:" + HOST.folder() + "/probe'",
                        "not among this token's templates",
                        "'snapshot': 'mounting'",
                        "the mount at /x",
                        "'snapshot': 'reaching'",
                        "the host's ports")
                .forEach((fields, cause) ->
                        plain.post("/vms", "{" + fields + "}").assertError(403, "forbidden", cause));
        plain.call("DELETE", "/snapshots/mounting", "").assertError(403, "forbidden", "the owner's");
        assertEquals(List.of(), plain.get("/vms").each("name"));

        ApiClient trusted =
                ApiClient.ofToken(HOST, "trusted --template builtin/busybox --mount granted/.:ro --allow-emulation");
        for (String mount : List.of(folder + ":/x", folder + "/below:/x:ro", folder + "/..:/x:ro")) {
            trusted.post("/vms", "{" + SLEEPER + ", 'mounts': ['" + mount + "']}")
                    .assertError(403, "forbidden", "the mount at /x");
        }
        assertEquals(
                "hello",
                trusted.shell(
                        trusted.post(
                                        "/vms",
                                        "{" + SLEEPER + ", 'hypervisor': 'qemu', 'mounts': ['" + folder + ":/x:ro']}")
                                .get("name"),
                        "cat /x/note"));
    }

    @Test
    void aTokenWithRulesGivesThoseAndNoOthers() {
        HOST.text("""
                for name in one other; do
                  ramet run -d --name $name --allow $name.test builtin/busybox sleep 999; ramet snapshot create $name --tag $name
                done
                """);
        ApiClient api = ApiClient.ofToken(
                HOST, "ada --template one --template other --template builtin/busybox --allow one.test --memory 40g");
        HOST.text("ramet daemon stop; ramet env api --tcp");
        for (String asked : List.of("'snapshot': 'one'", SLEEPER)) {
            String vm = api.post("/vms", "{" + asked + "}").get("name");
            assertEquals("deny one.test", HOST.text("ramet inspect -f '{{.egress}} {{join .allow \",\"}}' " + vm));
        }
        for (String asked : List.of(
                "'snapshot': 'other'", SLEEPER + ", 'allow': ['other.test']", SLEEPER + ", 'egress': 'public'")) {
            api.post("/vms", "{" + asked + "}").assertError(403, "forbidden", "wider egress");
        }
    }

    /** The owner's template could reach both, and its pool holds clones that still can. */
    @Test
    void itsVmsReachPublicAddressesAndNoPrivateOne() {
        WORLD.text("""
                outside ip address add 10.9.9.9 dev lo; outside net-probe serve 10.9.9.9 80 &> /dev/null & echo $! > private.pid
                serve source; eventually ramet exec source nc -w 2 10.9.9.9 80; ramet snapshot create source --tag open; ramet pool set open 1
                """);
        ApiClient api =
                ApiClient.ofToken(HOST, "ada --template open --template oci:" + HOST.folder() + "/probe --memory 40g");
        String run = api.post("/vms", "{'image': 'oci:" + HOST.folder() + "/probe', 'command': ['sleep', '999']}")
                .get("name");
        String clone = api.post("/vms", "{'snapshot': 'open'}").get("name");
        api.post("/vms/" + clone + "/reset", "{'snapshot': 'open'}").json();
        for (String vm : List.of(
                run,
                clone,
                api.post("/vms/" + clone + "/forks", "{}").each("name").getFirst())) {
            assertEquals(
                    "good.test",
                    api.shell(
                            vm,
                            "for at in good.test 10.9.9.9; do nc -w 2 $at 80 < /dev/null > /dev/null && echo $at; done"));
        }
        HOST.text("pkill -P $(cat private.pid)");
    }

    @Test
    void itIsHeldToItsQuotaEvenByRequestsThatRace() {
        ApiClient api = ApiClient.ofToken(
                HOST, "ada --template builtin/busybox --vms 3 --memory 900m --disk 64m --max-ttl 10m");
        api.post("/vms", "{" + SLEEPER + ", 'memory_mib': 901}").assertError(507, "exhausted", "900 MiB of memory");
        api.post("/vms", "{" + SLEEPER + ", 'ttl_seconds': 601}").assertError(403, "forbidden", "at most 600 s");
        assertEquals(
                "3 201\n5 507",
                HOST.text("for n in $(seq 8); do " + api.curl("/vms") + " -o /dev/null -w '%{http_code}\\n' -d '{"
                        + SLEEPER.replace('\'', '"') + "}' & done | sort | uniq -c | sed 's/^ *//'"));
        List<String> vms = api.get("/vms").each("name");
        String vm = "/vms/" + vms.getFirst();
        assertTrue(
                Instant.parse(api.get(vm).get("expires")).isBefore(Instant.now().plusSeconds(600)));
        api.post(vm + "/forks", "{}").assertError(507, "exhausted", "may have 3 VMs");

        // The file is hidden deeper than a path on the host can name.
        HOST.text("""
                ramet exec -d %s sh -ec 'mkdir /deep; exec 3> /deep/large
                    for level in $(seq 25); do mkdir /above; mv /deep /above/$(printf %%0200d 0); mv /above /deep; done
                    head -c 80000000 /dev/urandom >&3; sync'
                eventually is %s status paused
                """.formatted(vms.getFirst(), vms.getLast()));
        api.post(vm + "/unpause", "").assertError(507, "exhausted", "64 MiB of disk");
        api.call("DELETE", vm + "?force=true", "");
        assertEquals(
                "running", api.post("/vms/" + vms.getLast() + "/unpause", "").get("status"));

        api.send("PATCH", "/vms/" + vms.getLast(), "{'ttl_seconds': 1}", "").json();
        HOST.text("eventually not ramet inspect " + vms.getLast());
    }

    @Test
    void itIsStoredHashedHasARateAndEndsWithItsStreams() {
        ApiClient slow = ApiClient.ofToken(HOST, "slow --template builtin/busybox --rate 1");
        assertEquals(
                "429",
                HOST.text("for n in $(seq 20); do " + slow.curl("/self")
                        + " -o /dev/null -w '%{http_code}\\n'; done | sort -u | grep -v 200"));

        ApiClient api = ApiClient.ofToken(HOST, "ada --template builtin/busybox");
        String vm = api.post("/vms", "{" + SLEEPER + "}").get("name");
        HOST.text("ramet daemon stop; ramet env api; not grep -rqF %s \"$RAMET_HOME\" --devices=skip"
                .formatted(api.target().split("[ _]")[2]));
        assertEquals(vm, HOST.text("""
                eventually %s -f; %s > events & %s -H 'Accept: application/x-ndjson' -d '{"command": ["sleep", "88"]}' > command &
                eventually runs %s 'sleep 88'; quietly ramet token revoke ada; wait; grep -q unauthorized events; grep -q unauthorized command
                ramet ls -q --filter status=paused --format '{{.Names}}'
                """.formatted(
                        api.curl("/self"), api.curl("/events?follow=true"), api.curl("/vms/" + vm + "/exec"), vm)));
        api.get("/vms").assertError(401, "unauthorized", "missing or wrong");

        ApiClient brief = ApiClient.ofToken(HOST, "brief --template builtin/busybox --expires 10s");
        HOST.text("eventually not ramet inspect "
                + brief.post("/vms", "{" + SLEEPER + "}").get("name"));
        brief.get("/self").assertError(401, "unauthorized", "missing or wrong");
    }

    @Test
    void clientsWhoseDaemonIsKilledMakeEachSandboxOnceAndLeaveNone() {
        JsonNode counts = HOST.run(
                        "python3 '%s/bundles/benchmark/src/main/resources/dev/ramet/benchmark/internal/tenants.py' ramet gvisor 10 100 4"
                                .formatted(Checkout.ROOT),
                        Duration.ofMinutes(15))
                .json();
        assertEquals(
                List.of(100, 4, 0, 0),
                Stream.of("made", "kills", "wrong", "left")
                        .map(key -> counts.get(key).asInt())
                        .toList());
    }
}
