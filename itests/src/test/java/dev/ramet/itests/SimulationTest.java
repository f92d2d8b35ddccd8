package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Simulations of two BusyBox services. They share one snapshot. */
class SimulationTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.keepingSnapshots().onQuickestEngine();

    /** {@code sim} writes sim.yaml, with its input as the rest of the section. */
    private static final String SYSTEM = """
        sim() { cat > sim.yaml <<'END'
        name: pair
        services:
          server:
            image: builtin/busybox
            mem_limit: 128m
            command: httpd -f -h /
            ports: ["80"]
            healthcheck: {test: echo | nc localhost 80}
          client:
            image: builtin/busybox
            mem_limit: 128m
            command: sleep 9999
            depends_on: {server: {condition: service_healthy}}
        x-ramet-sim:
          setup: [{service: server, command: echo page > /page; head -c 20000 /dev/zero > /large; sync}]
          world:
            rates.example:
              GET /rates/*: [{body: one}, {body: two}]
              POST /lost: {hang_up: true}
        END
        cat >> sim.yaml; }
        seen() { sed -n 's/.*"type":"ok".*"value":"\\(.*\\)"}/\\1/p' ${1:-sim-results}/seed-1/history.jsonl; }
        rm -rf sim-results
        """;

    /** The fault lasts for all of the run. In the middle of it the client does one thing, and notes the outcome. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        `latency: {delay: 300ms}`                       | `timed 110 get page` | page slowly
        `bandwidth: {rate: 15k}`                        | `timed 100 get large`| slowly
        `stall:`                                        | `timed 80 get page`  | page slowly
        `pause:`                                        | `timed 80 get page`  | page slowly
        `reset:`                                        | `get page`           | Connection refused
        `partition:`                                    | `timeout 1 wget -qO- http://server/page 2>&1; echo status $$?` | status 143
        `clock_jump: {offset: 2400h}`                   | `ahead`              | 99 days or more
        `kill:`                                         | `later note`         | unsynced
        `power_loss:`                                   | `later note`         | 404
        """)
    void eachFamilyDoesWhatItSays(String family, String probe, String outcome) {
        // The slow tests emulate, and on a busy host an emulated driver can take seconds to start.
        int seconds = Checkout.isFull() ? 8 : 2;
        String seen = HOST.text(SYSTEM + """
        sim <<'END'
          duration: %1$ds
          faults: {count: 1, length: %1$ds, families: {%2$s }}
          checks:
            setup:
              note: {service: server, command: echo unsynced > /note}
              # Linux gives up on a neighbour that it has never heard from after three seconds.
              meet: {service: client, command: 'wget -qO- http://server/page'}
            liveness: {answers: {service: client, command: 'wget -qO- http://server/page'}}
          drivers:
            probe:
              service: client
              timeout: 200s
              command: |
                get() { wget -qO- http://server/$$1 2>&1 | tr -d '\\0'; }
                now() { cut -d' ' -f1 /proc/uptime | tr -d .; }
                timed() { least=$$1; shift; began=$$(now); "$$@"; [ $$(($$(now) - began)) -lt $$least ] || echo slowly; }
                ahead() { then=$$(wget -SqO- http://server/page 2>&1 | sed -n 's/.*Date: //p')
                    [ $$(($$(date -uD '%%a, %%d %%b %%Y %%T' -d "$$then" +%%s) - $$(date +%%s))) -gt 8553600 ] && echo 99 days or more; }
                later() { sleep 1.5; until get page | grep -qx page; do sleep 0.2; done; get $$1 | grep . || echo 404; }
                sleep %3$s; echo '{"id": 1, "type": "invoke", "operation": "probe"}'
                echo '{"id": 1, "type": "ok", "value": "'$$(%4$s)'"}'
        END
        ramet sim run sim.yaml --seeds 1 >&2; seen
        """.formatted(seconds, family, seconds / 4.0, probe));
        assertTrue(seen.contains(outcome), seen);
    }

    @Test
    void theFakeWorldAnswersAsPlannedAndAnyOtherHostIsAFinding() {
        assertEquals("""
        as planned
        "service":"client","host":"rates.example","method":"POST","path":"/lost"
        "body":"<b>lost</b>","status":200,"hung_up":true
        client called an undeclared host: dns tracker.example
        client called an undeclared host: tcp 198.51.100.1:443
        1""", HOST.text(SYSTEM + """
        sim <<'END'
          duration: 1ms
          drivers:
            caller:
              service: client
              timeout: 100s
              command: |
                echo '{"id": 1, "type": "invoke"}'; wget -qO- --post-data '<b>lost</b>' http://rates.example/lost
                wget -q http://tracker.example; nc 198.51.100.1 443
                echo '{"id": 1, "type": "ok", "value": "'$$(for i in $$(seq 8); do wget -qO- http://rates.example/rates/$$i; done)'"}'
        END
        ramet sim run sim.yaml --seeds 1 > /dev/null || status=$?
        [ $(seen) = $(ramet sim plan sim.yaml --seed 1 | grep -o 'rates/\\*","choices":.\\{16\\}' | tr -cd 01 | sed 's/0/one/g; s/1/two/g') ] && echo as planned
        head -1 sim-results/seed-1/ledger.jsonl | grep -o '"service.*/lost"\\|"body".*true'
        grep -o 'client called[^"]*' sim-results/seed-1/manifest.json; echo $status
        """));
    }

    @Slow
    @Test
    void theSnapshotFollowsWhatItsSetUpReadsAndTheSetUpLeavesTheHostsFolderAlone() {
        assertEquals("3 tags\nmine\ntwo", HOST.text("""
        rm -rf own; mkdir -p own/data own/sql; cd own; echo mine > data/note; echo one > sql/1.sql
        cat > compose.yaml <<'END'
        services: {db: {image: builtin/busybox, mem_limit: 128m, command: sleep 999, volumes: [./data:/data, ./absent:/absent]}}
        x-ramet-sim:
          setup: [{command: cat sql/*.sql | ramet exec -i $$RAMET_GROUP-db tee /data/note}]
          checks: {safety: {any: {command: 'true'}}}
        END
        prepare() { ramet sim prepare . 2> /dev/null; }
        { prepare; prepare; touch data/more; prepare; echo two > sql/1.sql; prepare; } > tags; echo $(uniq tags | wc -l) tags
        cat data/note; [ ! -e absent ]; quietly ramet group clone $(tail -1 tags) --name c; ramet exec c-db cat /data/note
        quietly ramet down -t 0 c; quietly ramet snapshot rm $(tail -1 tags)
        """));
    }

    /** The driver makes up its own operation, and starts long after the fault's planned end. */
    @Slow
    @Test
    void aFaultWaitsForAnOperationAndASeedThatTestedNothingDoesNotPass() {
        assertEquals("""
        pass 0
        Connection refused
        no driver invoked an operation
        inconclusive 125
        skipped="1"
        no operation succeeded
        no fault met an operation""", HOST.text(SYSTEM + """
        sim <<'END'
          duration: ${LENGTH:-500ms}
          faults: {count: '${FAULTS:-1}', length: '${LENGTH:-500ms}', families: {reset: }}
          drivers:
            late:
              timeout: 60s
              command: |
                [ -z "$$IDLE" ] || exit 0
                sleep ${WAIT:-0}; echo '{"id": 1, "type": "invoke"}'
                echo '{"id": 1, "type": "${TYPE:-ok}", "value": "'$$(ramet exec $$RAMET_GROUP-client wget -q http://server/page 2>&1 | grep -o 'Conn.*')'"}'
        END
        verdict() { local status=0; ramet sim "$@" > table 2> progress || status=$?; echo $(awk 'NR == 2 { print $2 }' table) $status; }
        LENGTH=5s WAIT=7 verdict run sim.yaml --seeds 1; seen
        IDLE=1 verdict run sim.yaml --seeds 1 > said; grep -o 'no driver.*' table; cat said; grep -o 'skipped="."' sim-results/junit.xml
        FAULTS=0 TYPE=fail quietly verdict run sim.yaml --seeds 1; grep -o 'no operation succeeded' table
        sim <<'END'
          duration: 1s
          faults: {count: 1, length: 10ms, families: {reset: }}
          drivers: {quick: {count: 1, operations: {get: }, command: "read line; echo '{\\"id\\": 1, \\"type\\": \\"ok\\"}'"}}
        END
        quietly verdict run sim.yaml --seeds 1
        sed -i 's/"at_ms" : [0-9]*/"at_ms" : 990/; s/"start_ms" : [0-9]*/"start_ms" : 0/; /"untested"/d' sim-results/seed-1/manifest.json
        quietly verdict replay sim-results/seed-1/manifest.json; grep -o 'no fault met.*' table
        """));
    }

    /** The driver on the host answers its first operation, and never its second. */
    @Slow
    @Test
    void aSweepIsShardedResumedAndReported() {
        assertEquals("""
        Resuming: 1 of 3 seeds are done
        2 pass 4 violated 6 error
        125
        invoke ok invoke info
        tests="3" failures="1" errors="1"
        0 2
        4 violated""", HOST.text(SYSTEM + """
        sim <<'END'
          duration: 100ms
          drivers:
            host:
              count: 2
              timeout: 3s
              operations: {get: }
              command: |
                read line; busybox wget -qO- http://$$RAMET_SERVER_80/page >&2 && echo '{"id": 1, "type": "ok"}'; cat > /dev/null
          checks:
            safety:
              picky:
                command: |
                  case $$RAMET_SEED in 4) echo '{"ok": false, "message": "<script>alert(1)</script>"}' ;; 6) exit 2 ;; esac
        END
        ramet sim run sim.yaml --seeds 1..6 --shard 2/2 2> /dev/null & eventually test -e sim-results/seed-2/manifest.json
        kill -9 $!; eventually eval '[ -z "$(ramet group ls -q)" ]'; sleep 0.5
        ramet sim run sim.yaml --seeds 1..6 --shard 2/2 -j 2 > table 2> progress || status=$?
        grep Resuming progress; awk 'NR > 1 { print $1, $2 }' table | xargs; echo $status
        grep -o '"type":"[a-z]*' sim-results/seed-2/history.jsonl | cut -d'"' -f4 | xargs; grep -o 'tests=.*errors="."' sim-results/junit.xml
        echo $(cat sim-results/{junit.xml,report.html} | grep -c '<script') $(grep -l '&#60;script' sim-results/{junit.xml,report.html} | wc -l)
        { ramet sim replay sim-results/seed-4/manifest.json || [ $? = 1 ]; } | awk 'NR > 1 { print $1, $2 }'
        """));
    }

    @Test
    void droppedInFaultsDriversAndChecksRunAndShrinkingKeepsTheOneThatMatters() throws IOException {
        DroppedInSimulation.writeTo(HOST.folder().resolve("litter.jar"));
        String file = SYSTEM + """
        sim <<'END'
          duration: 300ms
          drivers: {seeker: {java: litter, count: 1, timeout: 2s, operations: {look: }}}
          faults: {count: 3, length: 10ms, families: {litter: {targets: [server]}, stall: }}
          checks: {safety: {tidy: {java: litter}}}
        END
        """;
        HOST.run(file + "ramet sim run sim.yaml --seeds 1").assertRefused("no running bundle has this family");
        assertEquals("tidy: litter was seen\n\"litter\"", HOST.text(file + """
        cp litter.jar "$RAMET_HOME/plugins"; trap 'rm "$RAMET_HOME/plugins/litter.jar"' EXIT; eventually ramet sim plan sim.yaml --seed 1
        for seed in $(seq 99); do [ "$(ramet sim plan sim.yaml --seed $seed | grep -o 'family":"[a-z]*' | sort -u | wc -l)" = 1 ] || break; done
        { ramet sim run sim.yaml --seeds $seed || [ $? = 1 ]; } | grep -o 'tidy: .*'
        ramet sim shrink --tries 1 --json sim-results/seed-$seed/manifest.json | sed -n 's/.*"family": \\(.*\\),/\\1/p'
        """));
    }
}
