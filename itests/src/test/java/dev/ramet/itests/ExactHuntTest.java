package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import dev.ramet.itests.rig.TestImages;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What exact runs are for: bugs that are planted, or published, are found and come back. */
@Slow
class ExactHuntTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser();

    private static final String TOOLS = """
        planted='%s/bundles/benchmark/src/main/resources/dev/ramet/benchmark/internal'; examples='%1$s/examples'
        first() { awk '$2 == "violated" { print $4; exit }' "$1"; }
        rm -rf sim-results
        """.formatted(Checkout.ROOT);

    /** The digest covers times to the nanosecond, so ordinary runs are compared by their histories alone. */
    @ParameterizedTest
    @ValueSource(strings = {"this host's", "Debian 13's"})
    void twentySeedsOfTheLedgerHaveTwentyDigestsUnderAnyLoad(String qemu) throws IOException {
        String settings = qemu.startsWith("Debian")
                ? "printf '[hypervisor.qemu]\\nbinary = \"%1$s/usr/bin/qemu\"\\n[confinement]\\nreadable = [\"%1$s\"]\\n' > \"$RAMET_HOME/config.toml\"\n"
                        .formatted(TestImages.qemuOfDebian13())
                : "";
        assertEquals(
                "100 runs, 20 digests\nsome pay twice", hunt(settings + """
        ramet run --rm --hypervisor qemu builtin/busybox true
        export LEDGER_IMAGE='%s'; rm -rf ledger; cp -R $examples/ledger .; cd ledger
        violated ramet sim run --exact compose.yaml --seeds 1..20 -j $(nproc) > table
        cp -R sim-results 1
        for round in 2 3 4 5; do
          load=(); ((round < 5)) || for _ in $(seq $((4 * $(nproc)))); do timeout 2h sh -c 'while :; do :; done' & load+=($!); done
          cp -R sim-results $round; ls $round/*/manifest.json | xargs -P $(nproc) -n 1 sh -c 'ramet sim replay $0 || [ $? = 1 ]' >&2
          ((round < 5)) || kill "${load[@]}"
        done
        digests 1/*/manifest.json [2-5]/*/replay/manifest.json > all; echo $(wc -l < all) runs, $(sort -u all | wc -l) digests
        grep -q 'violated.*paid-once' table && echo some pay twice
        """.formatted(TestImages.ofExample("ledger"))));
    }

    @Test
    void withoutExactTheRunsOfOneSeedDiffer() throws IOException {
        assertEquals("5", hunt("""
        export LEDGER_IMAGE='%s'
        for round in 1 2 3 4 5; do
          violated ramet sim run $examples/ledger/compose.yaml --seeds 10 >&2; cat sim-results/seed-10/{history,ledger,logs}.jsonl | sha256sum
        done | sort -u | wc -l
        """.formatted(TestImages.ofExample("ledger"))));
    }

    @Test
    void aNarrowRaceIsFoundAndReplayedTwentyTimesAndItsFixPasses() {
        assertEquals("20 violations, 1 digest\nfixed\n100", hunt("""
        violated ramet sim run --exact $planted/race.yaml --seeds 1..100 -j 2 > table; run=$(first table)
        for _ in $(seq 20); do violated ramet sim replay $run | grep -c counts-all; digests ${run%/*}/replay/manifest.json >> seen; done > verdicts
        echo $(grep -c 1 verdicts) violations, $(sort -u seen | wc -l) digest
        export LOCKING=true; ramet sim replay -f $planted/race.yaml $run >&2 && echo fixed
        ramet sim run --exact $planted/race.yaml --seeds 1..100 -j 2 | grep -c ' pass '
        """));
    }

    @Test
    void exploringFindsFourRareStepsAsAPathOfSeedsThatReplaysAndShrinks() {
        assertEquals("no-crash\nit branched\nthe same\n7 19 3 12", hunt("""
        violated ramet sim explore $planted/steps.yaml > table; grep -o no-crash table; run=sim-results/find-1
        grep -q at_nanos $run/manifest.json && echo it branched
        violated ramet sim replay $run/manifest.json >&2; [ $(digests $run/manifest.json) = $(digests $run/replay/manifest.json) ] && echo the same
        ramet sim shrink $run/manifest.json >&2; grep -o '"number":[0-9]*' $run/shrunk/history.jsonl | cut -d: -f2 | xargs
        """));
    }

    @Test
    void theRealSdksForPythonAndGoAssertDrawAndCover() throws IOException {
        assertEquals("""
        Go stays below 90
        Python stays below 90
        No run met the sometimes "Go draws over 100"
        No run met the sometimes "Python draws over 100"
        the same
        Go reports coverage""", hunt("""
        export LEDGER_IMAGE='%s'; rm -rf sdk; cp -R '%s/itests/src/test/sdk' .; cd sdk; cp -R '%s' built
        violated ramet sim run --exact compose.yaml --seeds 1..6 -j 2 --json > results 2> progress
        grep -o '[A-Za-z]* stays below 90' results | sort -u; grep 'No run met' progress | sort
        violated ramet sim replay sim-results/seed-1/manifest.json >&2; cmp sim-results/seed-1/{,replay/}logs.jsonl && echo the same
        grep -q 'go covered' sim-results/seed-1/trace.txt && echo Go reports coverage
        """.formatted(TestImages.ofExample("ledger"), Checkout.ROOT, TestImages.withSdks())));
    }

    /** A cache that a write does not empty gives a stale read. */
    @Test
    void theBuiltInCheckFindsAStaleReadInBothModes() {
        assertEquals("violated pass violated pass", hunt("""
        cat > register.yaml <<'END'
        services: {store: {image: builtin/busybox, command: sleep 9999}}
        x-ramet-sim:
          duration: 1s
          checks: {safety: {register: {builtin: linearizable}}}
          drivers:
            client:
              service: store
              operations: {read: , write: {value: {value: 1..1000}}}
              command: |
                value=null
                while read -r line; do id=$${line#*:}; new=$${line##*:}
                  case $$line in *write*) value=$${new%??}; ${FORGET:-:} cached ;; *) cached=$${cached:-$$value} ;; esac
                  echo '{"id": '$${id%%,*}', "type": "ok", "value": '$${cached:-null}'}'
                done
        END
        for mode in --exact -j1; do for FORGET in : unset; do
          FORGET=$FORGET violated ramet sim run $mode register.yaml --seeds 1 | awk 'NR == 2 { print $2 }'
        done; done | xargs
        """));
    }

    private static String hunt(String script) {
        return HOST.run(TOOLS + script, Duration.ofHours(2)).text();
    }
}
