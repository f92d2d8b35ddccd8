package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.itests.rig.OnBothEngines;
import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import dev.ramet.itests.rig.TestImages;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Real clients call a fake world's HTTPS hosts, with no set-up. */
@Slow
class SimulatedHttpsTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.keepingSnapshots().withGvisor();

    /**
     * {@code sim} writes sim.yaml, with its input as the rest of the section. The service reads its authorities as it starts, and
     * answers each connection to port 7000 with what the bank says on one connection that it keeps open.
     */
    private static final String SYSTEM = """
        sim() { cat > sim.yaml <<'END'
        name: caller
        services:
          client:
            image: ${IMAGE}
            user: nobody
            read_only: true
            mem_limit: 512m
            healthcheck: {test: "curl -sSf https://bank.example/up && bash -c ': < /dev/tcp/127.0.0.1/7000'", timeout: 60s}
            command:
              - python3
              - -c
              - |
                import http.client, socket, ssl
                trust = ssl.create_default_context()
                trust.verify_flags |= ssl.VERIFY_X509_STRICT
                listener, bank = socket.create_server(("", 7000)), None
                while True:
                    with listener.accept()[0] as asker:
                        if asker.recv(1):
                            bank = bank or http.client.HTTPSConnection("bank.example", context=trust)
                            bank.request("GET", "/balance")
                            asker.send(bank.getresponse().read())
        x-ramet-sim:
          world:
            https://bank.example:
              GET /up: {}
              GET /balance: [{body: one}, {body: two}]
              GET /*: {body: paid}
              POST /lost: {hang_up: true}
            https://rates.example:8443:
              GET /*: {body: rate}
            rates.example:
              GET /*: {body: plain}
        END
        cat >> sim.yaml; }
        seen() { sed -n 's/.*"type":"ok".*"value":"\\(.*\\)"}/\\1/p' "$@"; }
        elsewhere() {
          rm -rf there; mkdir there; cp -R --parents sim.yaml "$@" there; cd there; mkdir -m 700 home
          cp "$RAMET_HOME/config.toml" home 2> /dev/null || true; export RAMET_HOME=$PWD/home; trap 'ramet daemon stop' EXIT
        }
        rm -rf sim-results
        """;

    /** Each operation makes a handshake of each version, and uses the service's open connection. */
    private static final String PAYING = SYSTEM + """
        sim <<'END'
          duration: 3s
          drivers:
            payer:
              service: client
              count: 4
              timeout: 100s
              operations: {pay: }
              command:
                - bash
                - -c
                - |
                  while read -r line; do id=$${line#*:}; id=$${id%%,*}; exec 3<> /dev/tcp/127.0.0.1/7000; printf x >&3; balance=$$(cat <&3)
                    echo "saw $$balance after $${last:-nothing} in step $$(echo $$id | tr 0-9 a-j)" > /proc/1/fd/1; last=$$balance
                    echo '{"id": '$$id', "type": "ok", "value": "'$$balance $$(curl -sS https://bank.example/pay; curl -sS --tls-max 1.2 https://bank.example/pay)'"}'
                  done
          checks:
            safety:
              all-paid: {command: "[ $$(grep -c '\\"\\\\(one\\\\|two\\\\) paidpaid') = 4 ]"}
        END
        """;

    @BeforeAll
    static void buildTheImage() throws IOException {
        HOST.setVariable("IMAGE", TestImages.withTlsClients());
    }

    private static String run(String script) {
        return HOST.run(script, Duration.ofMinutes(15)).text();
    }

    @OnBothEngines
    void clientsOfEachKindAreAnsweredAndAnUnknownNameIsAFinding(String engine) {
        HOST.use(engine);
        assertEquals("""
        paid paid paid paid paid rate plain lost refused
        curl python node go java
        client called an undeclared host: https tracker.example:443""", run(SYSTEM + """
        for tag in $(ramet group ls --snapshots -q | grep ^sim-); do quietly ramet snapshot rm $tag; done
        sim <<'END'
          duration: 1ms
          drivers:
            caller:
              service: client
              timeout: 10m
              command: |
                echo '{"id": 1, "type": "invoke"}'; url=https://bank.example/pay
                echo '{"id": 1, "type": "ok", "value": "'$$(
                  curl -sS -H 'Authorization: curl' $$url; echo
                  python3 -c "import requests; print(requests.get('$$url', headers={'Authorization': 'python'}).text)"
                  node -e "fetch('$$url', {headers: {Authorization: 'node'}}).then(reply => reply.text()).then(console.log)"
                  go-fetch $$url go; echo; java -cp /opt Fetch $$url java; echo
                  curl -sS https://rates.example:8443; echo; curl -sS http://rates.example; echo
                  curl -sd x https://bank.example/lost || echo lost
                  curl -sk --connect-to ::bank.example https://tracker.example || echo refused)'"}'
        END
        violated ramet sim run sim.yaml --seeds 1 >&2; seen sim-results/seed-1/history.jsonl
        sed -n 's/.*"authorization":"\\([a-z]*\\)".*/\\1/p' sim-results/seed-1/ledger.jsonl | xargs
        grep -o 'client called[^"]*' sim-results/seed-1/manifest.json
        """));
    }

    @Test
    void aProgramThatHasReadItsAuthoritiesIsAnsweredInAnotherHome() {
        assertEquals("4", run(PAYING + """
        tag=$(ramet sim prepare sim.yaml); ramet group export $tag system.zip >&2; elsewhere; ramet group import ../system.zip --tag brought >&2
        ramet sim run sim.yaml --snapshot brought --seeds 1 >&2; seen sim-results/seed-1/history.jsonl | grep -c paidpaid
        sed -i s/rates.example:8443/other.example:8443/ sim.yaml
        fails 'brought was prepared without https://other.example' ramet sim run sim.yaml --snapshot brought --seeds 1
        """));
    }

    /** The first seed of a sweep is run twice, and so is each replay compared. */
    @Test
    void anExactRunHasOneDigestInAnyHome() {
        assertEquals("2 digests\n1 digest", run(PAYING + """
        tag=$(ramet sim prepare --exact sim.yaml); ramet sim run --exact sim.yaml --seeds 1..2 >&2
        echo $(digests sim-results/*/manifest.json | sort -u | wc -l) digests
        ramet group export $tag exact.zip >&2; elsewhere sim-results/seed-2/manifest.json
        ramet group import ../exact.zip --tag brought >&2; ramet sim replay sim-results/seed-2/manifest.json >&2
        echo $(digests sim-results/seed-2/{,replay/}manifest.json | sort -u | wc -l) digest
        """));
    }

    /** A branch's new harness has the keys of the open connection only if the tape gives it the same handshake. */
    @Test
    void exploringBranchesInTheMiddleOfAConnection() {
        assertEquals("it branched", run(PAYING + """
        sed -i '/^  checks:/,$d' sim.yaml; cat >> sim.yaml <<'END'
          checks: {safety: {not-all-two: {command: "[ $$(grep -c '\\"two paidpaid') -lt 4 ]"}}}
        END
        sed -i 's/{body: one}/{body: one, weight: 3}/' sim.yaml
        violated ramet sim explore sim.yaml --for 10m >&2; run=sim-results/find-1
        grep -q not-all-two $run/manifest.json; grep -q at_nanos $run/manifest.json && echo it branched
        """));
    }
}
