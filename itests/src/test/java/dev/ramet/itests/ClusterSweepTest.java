package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ramet.itests.rig.Cluster;
import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestImages;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Sweeps on a real cluster. */
@Slow
class ClusterSweepTest {
    @RegisterExtension
    static final Cluster CLUSTER = new Cluster();

    private static final Duration LIMIT = Duration.ofMinutes(25);

    /**
     * The check on the host fails for the multiples of a number, which comes from a variable and a file of the project. The driver
     * makes up its own operations, so that the fault waits for one, and a busy node does not leave a seed inconclusive.
     */
    private static final String PROJECT = """
        rm -rf project; mkdir -p project/lib; cd project; export FACTOR=1; echo 7 > lib/divisor; echo TOKEN=hidden > .env
        printf '%%s\\n' '#!/bin/sh' '[ $((RAMET_SEED %% ($(cat lib/divisor) * $1))) != 0 ]' > check; chmod +x check
        cat > compose.yaml <<'END'
        name: pair
        services:
          server: {image: builtin/busybox, mem_limit: 128m, command: httpd -f -h /etc, healthcheck: {test: echo | nc localhost 80}}
          client: {image: builtin/busybox, mem_limit: 128m, command: sleep 999999, depends_on: {server: {condition: service_healthy}}}
        x-ramet-sim:
          duration: 1s
          faults: {count: 1, length: 1s, families: {latency: {delay: 20ms}}}
          drivers:
            reader:
              service: client
              timeout: 60s
              command: |
                for id in 1 2 3; do
                  echo '{"id": '$$id', "type": "invoke", "operation": "get"}'; sleep 1
                  echo '{"id": '$$id', "type": "ok", "value": "'$$(wget -qO- http://server/hostname; cat /proc/sys/kernel/random/uuid)'"}'
                done
          checks: {safety: {indivisible: {command: './check ${FACTOR:?}'}}}
        END
        sweep() { exec ramet sim run . --kubernetes --registry %s/sweeps --image %s "$@"; }
        verdicts() { awk 'NR > 1 { print $1, $2 }' "$1"; }
        pods() { kubectl get pods -l app.kubernetes.io/component=sweep "$@"; }
        """.formatted(Cluster.REGISTRY, Cluster.RAMET_IMAGE);

    @BeforeAll
    static void installChart() {
        CLUSTER.installChart();
    }

    @Test
    void fortySeedsHaveTheLocalVerdictsThoughAPodANodeAndTheClientGo() {
        assertEquals(
                """
        Found the Job
        the same 40 verdicts
        7 14 21 28 35 violated
        40 counted, 40 cases, 5 failures
        4 indexes, and more pods
        0 Jobs
        snapshot""",
                CLUSTER.run(PROJECT + """
        violated ramet sim run . --seeds 1..40 -j 2 --out ../local > ../local.txt 2> /dev/null
        kubectl get pods -l app.kubernetes.io/component=sweep -w -o name > ../seen & watcher=$!
        sweep --seeds 1..40 -j 4 --request cpu=500m &> ../first.log & client=$!
        busy_on() { for pod in $(pods -o name --field-selector spec.nodeName=$1,status.phase=Running); do kubectl logs $pod | quietly grep 'seed [0-9]*:' && echo $pod && return; done; false; }
        eventually busy_on node-1; quietly kubectl delete --wait=false $(busy_on node-1)
        eventually busy_on node-2; cluster stop-node node-2
        kill $client; wait $client || true; sleep 5
        violated sweep --seeds 1..40 -j 3 --request cpu=500m > ../cluster.txt 2> ../second.log; kill $watcher
        grep -o 'Found the Job' ../second.log
        diff <(verdicts ../local.txt) <(verdicts ../cluster.txt) >&2; echo the same $(verdicts ../cluster.txt | wc -l) verdicts
        echo $(verdicts ../cluster.txt | sed -n 's/ violated//p') violated; [ -s sim-results/report.html ]
        echo $(cat ../{first,second}.log | grep -c '] seed') counted, $(grep -c '<testcase' sim-results/junit.xml) cases, $(grep -c '<failure' sim-results/junit.xml) failures
        [ $(sort -u ../seen | wc -l) -ge 6 ] && echo $(sed 's/-[^-]*$//' ../seen | sort -u | wc -l) indexes, and more pods
        echo $(kubectl get jobs -o name | grep -c sweep) Jobs
        curl -s http://%s/v2/sweeps/tags/list | grep -o '"[a-z]*-' | tr -d '"-' | sort -u
        """.formatted(Cluster.REGISTRY), LIMIT).text());
    }

    @Test
    void anExactSeedThatFailedInTheClusterReplaysHere() {
        assertEquals(
                "6 pass\n7 violated\nthe same digest and history",
                CLUSTER.run(PROJECT + """
        violated sweep --exact --seeds 6..7 > ../cluster.txt; verdicts ../cluster.txt
        violated ramet sim replay sim-results/seed-7/manifest.json >&2
        digests sim-results/seed-7/manifest.json | grep . >&2
        [ "$(digests sim-results/seed-7/manifest.json)" = "$(digests sim-results/seed-7/replay/manifest.json)" ] && cmp sim-results/seed-7/{,replay/}history.jsonl && echo the same digest and history
        """, LIMIT).text());
    }

    @Test
    void theBenchmarkMeasuresPodsAndSweeps() throws IOException {
        JsonNode rows = CLUSTER.run(
                        PROJECT + """
        FACTOR=1000 ramet bench --only kubernetes --runs 2 --json --postgres '%s' --sim compose.yaml --registry %s/bench --image %s
        """.formatted(TestImages.postgres(), Cluster.REGISTRY, Cluster.RAMET_IMAGE), LIMIT)
                .json();

        assertEquals(
                2,
                rows.valueStream()
                        .filter(row -> row.get("ratio").asDouble() > 0)
                        .count(),
                rows::toString);
    }

    @Test
    void aSweepThatCannotStartSaysWhyAndItsSeedsAreErrors() {
        assertEquals(
                "The cluster refuses the pods\n1 error\n2 error\n125",
                CLUSTER.run(PROJECT + """
        quietly kubectl create namespace strict; quietly kubectl label namespace strict pod-security.kubernetes.io/enforce=restricted
        once() ( sweep --seeds 1..2 --namespace strict "$@" ); fails 'has no claim ramet-cache' once
        once --no-node-cache > ../cluster.txt 2> ../log & client=$!
        eventually grep 'violates PodSecurity' ../log; grep -o -m1 'The cluster refuses the pods' ../log
        quietly kubectl -n strict delete jobs --all; wait $client || status=$?; verdicts ../cluster.txt; echo $status
        """, LIMIT).text());
    }
}
