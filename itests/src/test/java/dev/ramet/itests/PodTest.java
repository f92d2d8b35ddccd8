package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What runs in a pod, with homes of their own for pods. {@link ClusterPodTest} has a real cluster. */
class PodTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser().withGvisor();

    /** {@code at POD COMMAND} runs Ramet in that pod's home, and {@code blobs} counts the registry's downloads. */
    private static final String PODS = """
        rm -rf registry cache pod-*; mkdir cache; R=127.0.0.1:15000/team
        start_registry
        pod() { mkdir -p pod-$1; cp "$RAMET_HOME/config.toml" pod-$1 2> /dev/null || true; RAMET_HOME=$PWD/pod-$1 exec ramet "${@:2}"; }
        at() ( pod "$@" )
        trap 'kill $(jobs -p) 2> /dev/null || true; for home in pod-*; do [ ! -d $home ] || { at ${home#pod-} rm -fa -t 0; at ${home#pod-} daemon stop; } &> /dev/null; done; rm -rf pod-* cache' EXIT
        blobs() { grep -c '"GET .*/blobs/.* 200 [0-9]\\{4,\\}' registry.log; }
        page() { busybox wget -qO- http://127.0.0.1:$1; }
        """;

    @Slow
    @ParameterizedTest
    @ValueSource(strings = {"gvisor", "qemu"})
    void podsShareOneFetchAndEachIsAWorkloadOfItsOwn(String engine) {
        HOST.use(engine);
        assertEquals("""
        1 the clone has not started
        1 download
        warm own
        the same file
        ramet_cache_snapshots_in_use 1
        stopped by its own signal
        42 42
        ramet_cache_evictions_total 1
        left: 0""", HOST.text(PODS + """
        quietly ramet run -d --name source -m 256m -p 8080 --stop-signal USR1 builtin/busybox sh -c \\
          'trap "echo stopped by its own signal; exit 42" USR1; echo warm > /dev/shm/note; httpd -p 8080 -h /dev/shm; while sleep 0.1; do :; done'
        eventually ramet exec source wget -qO- localhost:8080/note
        quietly ramet snapshot create source --tag warm; quietly ramet snapshot push warm $R/web:warm
        said=$(at a pod ready) || echo $? $said
        pod a pod run --cache cache $R/web:warm > a.log & a=$!
        pod b pod run --cache cache -p 8081:8080 $R/web:absent $R/web:warm > b.log & b=$!
        eventually at a pod ready; eventually at b pod ready; echo $(blobs) download
        at b exec pod sh -c 'echo own > /dev/shm/note'; echo $(page 8080/note) $(page 8081/note)
        test pod-a/vms/*/memory -ef pod-b/vms/*/memory && echo the same file
        pod c pod cache --max-size 1k --metrics-port 9464 cache &
        eventually page 9464/metrics; page 9464/metrics | grep ^ramet_cache_snapshots_in_use
        kill $a; wait $a || first=$?; cat a.log
        kill -9 $(at b daemon status --json | sed -n 's/.*"pid": \\([0-9]*\\).*/\\1/p'); eventually at b pod ready; sleep 1
        kill $b; wait $b || echo $first $?
        evicted() { page 9464/metrics | grep -x 'ramet_cache_evictions_total 1'; }; eventually evicted; evicted
        echo left: $(find cache/snapshots/* pod-a/vms/* pod-a/snapshots/* 2> /dev/null | wc -l)
        """));
    }

    @Slow
    @Test
    void aGroupEndsWithItsFirstServiceAndStopsTheOthers() {
        assertEquals("""
        one two
        pod-one | restarted
        pod-two | asked to end
        pod-one | told to stop
        7
        0 VMs""", HOST.text(PODS + """
        cat > pair.yaml <<'END'
        name: pair
        x-service: &service {image: builtin/busybox, mem_limit: 128m, ports: ["80"]}
        services:
          one:
            <<: *service
            restart: on-failure
            command: sh -c 'trap "echo told to stop; exit 0" TERM; rm /crash 2> /dev/null && echo restarted; echo one > /name; httpd -h /; until [ -e /crash ]; do sleep 0.1; done; exit 1'
          two:
            <<: *service
            depends_on: [one]
            command: sh -c 'echo two > /name; httpd -h /; until [ -e /end ]; do sleep 0.1; done; echo asked to end; exit 7'
        END
        quietly ramet up -f pair.yaml; eventually ramet exec pair-two wget -qO- one/name localhost/name
        quietly ramet group snapshot pair --tag both; quietly ramet group push both $R/pair:warm
        fails 'both have the port 80; move one with -p two=PORT:80' at a pod run --cache cache $R/pair:warm
        fails 'must begin with one of the group.s services' at a pod run --cache cache -p 81:80 $R/pair:warm
        fails 'one, two' at a pod run --cache cache --exit-code-from three -p two=81:80 $R/pair:warm
        pod a pod run --cache cache -p one=8081:80 -p two=8082:80 $R/pair:warm > log & a=$!
        eventually at a pod ready; echo $(page 8081/name) $(page 8082/name); [ $(blobs) = 1 ]
        at a exec pod-one touch /crash || true; eventually grep -q restarted log
        at a exec pod-two touch /end || true; wait $a || status=$?; cat log; echo $status; echo $(at a ls -aq | wc -l) VMs
        """));
    }

    @Slow
    @Test
    void whatIsDecryptedOrMustBeSignedPassesTheCacheBy() {
        assertEquals("0 entries", HOST.text(PODS + """
        quietly ramet run -d --name source -m 128m builtin/busybox sleep 999; quietly ramet snapshot create source --tag warm
        rm -f key signer*; age-keygen -o key 2> /dev/null; ssh-keygen -q -t ed25519 -N '' -f signer; echo "me $(cat signer.pub)" > signers
        quietly ramet snapshot push warm $R/web:sealed --encrypt-to $(age-keygen -y key); quietly ramet snapshot push warm $R/web:plain
        pod a pod run --cache cache --identity key $R/web:sealed & eventually at a pod ready
        echo $(find cache -mindepth 2 -type d | wc -l) entries
        pod b pod run --cache cache $R/web:plain & eventually at b pod ready
        fails 'signed' at c pod run --cache cache --allowed-signers signers $R/web:plain
        """));
    }

    @Test
    void aDryRunPrintsTheJobAndNeedsNothing() {
        String job = HOST.text("""
        rm -rf project; mkdir project; cd project
        echo '{services: {db: {image: absent.example/db}}, x-ramet-sim: {checks: {safety: {any: {command: ./check}}}}}' > compose.yaml; touch check
        sweep() { ramet sim run . --seeds 1..100000 -j 200 "$@"; }
        dry() { sweep --kubernetes --dry-run "$@"; }
        fails 'only with --kubernetes' sweep --dry-run; fails 'only with --kubernetes' sweep --namespace tests
        fails 'needs --registry' dry; fails 'takes a repository' dry --registry sweeps
        fails 'small letters' dry --registry r.example/s --namespace $'a\\nb: c'; fails quantities dry --registry r.example/s --request cpu=many
        fails 'no kubeconfig' sweep --kubernetes --registry r.example/s
        dry --registry r.example:5000/team/sweeps --namespace tests --request memory=2Gi
        ln -sfn project ../link; quietly ramet sim run ../link/compose.yaml --seeds 1 --kubernetes --dry-run --registry r.example/s
        sed -i 's,./check,sh .hidden,' compose.yaml; touch .hidden; fails 'would not reach the cluster' dry --registry r.example/s
        [ -z "$(ramet snapshot ls -q)" -a ! -e sim-results ]
        """);
        for (String line : List.of(
                "kind: \"Job\"",
                "namespace: \"tests\"",
                "completionMode: \"Indexed\"",
                "completions: 5000",
                "parallelism: 200",
                "memory: \"2Gi\"",
                "allowPrivilegeEscalation: false",
                "image: \"r.example:5000/team/ramet:")) {
            assertTrue(job.contains(line), line + " is not in\n" + job);
        }
    }
}
