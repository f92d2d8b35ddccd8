package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Exact runs of two BusyBox services. They share one snapshot. */
class ExactTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser();

    /** {@code sim} writes sim.yaml, with its input as the rest of the section. The server does what it is sent on port 7. */
    private static final String SYSTEM = """
        sim() { cat > sim.yaml <<'END'
        name: pair
        volumes: {kept: }
        services:
          server:
            image: builtin/busybox
            mem_limit: 128m
            command: sh -c 'httpd -h /; echo up; exec nc -ll -p 7 -e sh'
            volumes: [kept:/volume]
            ports: ["80"]
            healthcheck: {test: echo | nc localhost 7}
          client:
            image: builtin/busybox
            command: sleep 9999999
            depends_on: {server: {condition: service_healthy}}
        x-ramet-sim:
          setup: [{service: server, command: echo page > /page; head -c 20000 /dev/zero > /large; sync}]
          world:
            rates.example:
              GET /rates/*: [{body: one}, {body: two}]
        END
        cat >> sim.yaml; }
        seen() { sed -n 's/.*"type":"ok".*"value":"\\(.*\\)"}/\\1/p' sim-results/seed-1/history.jsonl; }
        rm -rf sim-results
        """;

    /** Two drivers race for random numbers, the time and the fake world's replies, under faults. */
    private static final String RACING = SYSTEM + """
        sim <<'END'
          duration: 2s
          faults: {count: 2, length: 200ms..500ms, families: {latency: , kill: , power_loss: , pause: }}
          drivers:
            one: &driver
              service: client
              count: 4
              timeout: 60s
              operations: {get: }
              command: |
                while read -r line; do id=$${line#*:}; wget -qO- http://server/page >&2; echo $${id%%,*} >> /done
                  echo '{"id": '$${id%%,*}', "type": "ok", "value": "'$$(wget -qO- http://rates.example/rates/1; cat /proc/uptime /proc/sys/kernel/random/uuid)'"}'
                done
            two: *driver
          checks:
            safety:
              no-third: {command: "! grep -q '\\"one\\",\\"id\\":${BAD:-0},\\"type\\":\\"ok'"}
        END
        """;

    @Test
    void aSeedHasOneDigestAndItsFailureIsBlamedShrunkAndEntered() {
        assertEquals("""
        2 digests
        the same again
        "driver" : "one", "id" : "3"
        1 operation, 0 faults
        0 then 3
        server has 134217728""", HOST.text(RACING + """
        ramet sim run --exact sim.yaml --seeds 1..2 -j 2 >&2; echo $(digests sim-results/*/manifest.json | sort -u | wc -l) digests
        ramet sim replay sim-results/seed-2/manifest.json >&2; cmp sim-results/seed-2/{,replay/}history.jsonl && echo the same again
        export BAD=3; run=sim-results/seed-1; violated ramet sim run --exact sim.yaml --seeds 1 >&2
        echo $(grep -A3 -m1 '"operations"' <(sed -n '/"violations"/,$p' $run/manifest.json) | grep '"driver\\|"id')
        ramet sim shrink $run/manifest.json >&2; grep -q 'shrunk/manifest.json' sim-results/report.html
        echo $(grep -c invoke $run/shrunk/history.jsonl) operation, $(grep -c '"family"' $run/shrunk/manifest.json) faults
        read -r began ended <<< $(sed 's/{"time_ms":\\([0-9]*\\).*/\\1/' $run/shrunk/history.jsonl | xargs)
        at() { ramet sim debug $run/shrunk/manifest.json --at ${1}ms --service client -- sh -c 'cat /done || echo 0' 2> /dev/null; }
        echo $(at $((began - 1))) then $(at $((ended + 1)))
        echo 'echo $(hostname) has $(cat /sys/fs/cgroup/memory.max)' | ramet sim debug $run/manifest.json --at 0s
        """));
    }

    @Test
    void whatAnExactRunCannotHaveIsRefusedWithTheChangeToMake() {
        HOST.text(SYSTEM + """
        sim <<< '  drivers: {outside: {command: cat}}'
        fails 'the driver outside runs on the host.*"service"' ramet sim run --exact sim.yaml --seeds 1
        sim <<< '  checks: {safety: {peek: {command: ramet exec $$RAMET_GROUP-server true}}}'
        fails 'the check peek runs on the host' ramet sim run --exact sim.yaml --seeds 1
        sim <<< '  faults: {families: {disk_full: }}'
        fails 'disk_full needs an exact run' ramet sim run sim.yaml --seeds 1
        sim <<< '  exact: {memory: 1g}'
        fails 'from 3072m' ramet sim prepare --exact sim.yaml
        sim <<< '  checks: {safety: {call: {command: "busybox wget -q http://$$RAMET_SERVER_80"}}}'
        fails 'calls the system' ramet sim run --exact sim.yaml --seeds 1
        """);
    }

    /** The fault lasts for all of the run. In the middle of it the client does one thing, and notes the outcome. */
    @Slow
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        `latency: {delay: 300ms}`      | `timed 110 get page` | page slowly
        `bandwidth: {rate: 15k}`       | `timed 100 get large`| slowly
        `stall:`                       | `timed 80 get page`  | page slowly
        `pause:`                       | `timed 80 get page`  | page slowly
        `reset:`                       | `get page`           | Connection refused
        `partition:`                   | `timeout 1 wget -qO- http://server/page 2>&1; echo status $$?` | status 143
        `clock_jump: {offset: 2400h}`  | `ahead; sleep 3; ahead` | 100 days 0 days
        `kill:`                        | `later note volume/note synced` | unsynced unsynced synced
        `power_loss:`                  | `later note volume/note synced` | lost lost synced
        `disk_error:`                  | `ask 'echo x > /volume/x; sync /volume/x'; later synced` | error synced
        `disk_full:`                   | `ask 'echo x > /volume/x'; sleep 3; ask 'echo room > /x; cat /x'` | No space left on device room
        `thread_pause:`                | `ask 'for i in 1 2 3; do sh -c "while :; do :; done" & done; sleep 0.3; grep -l "tracing stop" /proc/*/status > /t; sleep 0.4; grep -l "tracing stop" $$(cat /t) > /dev/null && echo held; killall sh'` | held
        """)
    void eachFamilyDoesWhatItSays(String family, String probe, String outcome) {
        String seen = HOST.text(SYSTEM + """
        sim <<'END'
          duration: 2s
          faults: {count: 1, length: 2s, families: {%s }}
          checks:
            setup: {note: {service: server, command: echo synced > /synced; sync; echo unsynced | tee /note > /volume/note}}
            liveness: {answers: {service: client, command: 'wget -qO- http://server/page'}}
          drivers:
            probe:
              service: client
              timeout: 200s
              command: |
                get() { wget -qO- http://server/$$1 2>&1 | tr -d '\\0'; }
                ask() { echo "exec 2>&1; $$1; exit" | nc server 7; }
                now() { cut -d' ' -f1 /proc/uptime | tr -d .; }
                timed() { least=$$1; shift; began=$$(now); "$$@"; [ $$(($$(now) - began)) -lt $$least ] || echo slowly; }
                ahead() { echo $$((($$(ask 'date +%%s') - $$(date +%%s) + 60) / 86400)) days; }
                later() { sleep 2; until get page | grep -qx page; do sleep 0.2; done; for file; do get $$file | grep synced || echo lost; done; }
                sleep 0.2; value=$$(echo '{"id": 1, "type": "invoke", "operation": "probe"}' > /proc/$$$$/fd/1; %s)
                echo '{"id": 1, "type": "ok", "value": "'$$value'"}'
        END
        ramet sim run --exact sim.yaml --seeds 1 >&2; seen
        """.formatted(family, probe));
        assertTrue(seen.contains(outcome), seen);
    }

    @Slow
    @Test
    void theFakeWorldAnswersOnVirtualTimeAndAnyOtherHostIsAFinding() {
        assertEquals("""
        as planned
        3600
        client called an undeclared host: dns tracker.example
        client called an undeclared host: tcp 198.51.100.1:443""", HOST.text(SYSTEM + """
        sim <<'END'
          drivers:
            caller:
              service: client
              timeout: 2h
              command: |
                echo '{"id": 1, "type": "invoke"}'; wget -q http://tracker.example; nc 198.51.100.1 443; sleep 3600
                echo '{"id": 1, "type": "ok", "value": "'$$(for i in $$(seq 8); do wget -qO- http://rates.example/rates/$$i; done)'"}'
        END
        violated ramet sim run --exact sim.yaml --seeds 1 >&2
        [ $(seen) = $(ramet sim plan sim.yaml --seed 1 | grep -o 'rates/\\*","choices":.\\{16\\}' | tr -cd 01 | sed 's/0/one/g; s/1/two/g') ] && echo as planned
        sed -n '1s/{"time_ms":\\([0-9]*\\)...,.*/\\1/p' sim-results/seed-1/ledger.jsonl
        grep -o 'client called[^"]*' sim-results/seed-1/manifest.json
        """));
    }

    /** A signal wakes QEMU's main loop, as a loaded host does at any moment. Without lockstep.so's baton half of these runs differ. */
    @Slow
    @Test
    void wakingTheEmulatorAtAnyMomentChangesNothing() {
        assertEquals("1 digest\nwoken", HOST.text(SYSTEM + """
        sim <<'END'
          drivers:
            idle:
              service: client
              timeout: 1h
              command: |
                echo '{"id": 1, "type": "invoke"}'; for _ in $$(seq 200); do sleep 0.1; done; echo '{"id": 1, "type": "ok"}'
        END
        ramet sim run --exact sim.yaml --seeds 1 >&2; : > woken
        (while :; do for vmm in $(pgrep -f 'sleep=off.* -incoming'); do
          [[ $(readlink /proc/$vmm/cwd) == "$RAMET_HOME"/* && $(ls /proc/$vmm/task | wc -l) -gt 2 ]] || continue
          echo $vmm >> woken; while kill -ALRM $vmm; do :; done
        done; done) 2> /dev/null & trap "kill $!" EXIT
        for _ in $(seq 10); do ramet sim replay sim-results/seed-1/manifest.json >&2; digests sim-results/seed-1/replay/manifest.json >> all; done
        echo $(sort -u all | wc -l) digest; [ $(sort -u woken | wc -l) -ge 5 ] && echo woken
        """));
    }

    /** An edited plan stands for a harness that lets the host's time in. */
    @Slow
    @Test
    void aRunThatDiffersFromItsManifestFailsTheHarnessAndSaysWhere() {
        HOST.text(RACING + """
        ramet sim run --exact sim.yaml --seeds 1; sed -i '0,/"at_ms" : [0-9]*/s//"at_ms" : 1/' sim-results/seed-1/manifest.json
        fails 'harness is not exact.*the runs part in turn [0-9]*: first at [0-9.]* ms: .*, and then at' ramet sim replay sim-results/seed-1/manifest.json
        """);
    }

    @Slow
    @Test
    void aManifestReplaysInAnotherHomeFromTheExportedSnapshot() {
        assertEquals("1 digest\nnot the same run", HOST.text(RACING + """
        tag=$(ramet sim prepare --exact sim.yaml); ramet sim run --exact sim.yaml --seeds 3 >&2; ramet group export $tag exact.zip >&2
        rm -rf there; mkdir there; cp -R --parents sim.yaml sim-results/seed-3/manifest.json there; cd there
        export RAMET_HOME=$PWD/home; trap 'ramet daemon stop' EXIT
        ramet group import ../exact.zip --tag brought >&2; ramet sim replay sim-results/seed-3/manifest.json >&2
        echo $(digests sim-results/seed-3/{,replay/}manifest.json | sort -u | wc -l) digest
        echo '{services: {idle: {image: builtin/busybox, command: sleep 999, mem_limit: 128m}}}' > idle.yaml; quietly ramet up -f idle.yaml --name idle
        fails 'brought exists' ramet group snapshot idle --tag brought; quietly ramet down -t 0 idle
        quietly ramet snapshot rm brought; ramet sim replay sim-results/seed-3/manifest.json 2>&1 | grep -o 'not the same run'
        """));
    }

    @Slow
    @Test
    void nothingIsLeftByAClientOrADaemonThatIsKilled() {
        HOST.text(RACING + """
        ramet sim prepare --exact sim.yaml; running() { ls "$RAMET_HOME"/exact/scratch/*/changes; }
        gone() { [ -z "$(ls "$RAMET_HOME"/exact/scratch)" ]; }
        ramet sim explore sim.yaml & eventually running; kill -9 $!; eventually gone
        ramet sim explore sim.yaml & eventually running; kill -9 $(daemon_pid); wait $! || true; ramet group ls --snapshots; eventually gone
        """);
    }
}
