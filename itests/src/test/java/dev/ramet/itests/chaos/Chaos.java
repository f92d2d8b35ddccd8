package dev.ramet.itests.chaos;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.itests.rig.TestHost;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Clients at work on one home, and what kills its processes meanwhile. */
public final class Chaos {
    static final String BOX = "-m 192m builtin/busybox";

    static final String SECRET_VALUE = "a-value-for-no-guest";

    /** Each feature is used once, so that the files which it keeps for good are not taken for leaks. */
    private static final String SET_UP = """
            rm -rf w[0-9]*
            printf '[pool]\\nmemory_mib = 600' >> "$RAMET_HOME/config.toml"
            ramet run -d --name base -p 80 %1$s sleep 999999; ramet snapshot create base --tag sim-base; ramet rm -f -t 0 base
            echo 'services: {a: &s {image: builtin/busybox, command: sleep 999999, mem_limit: 192m}, b: *s}' > compose.yaml
            ramet up -f compose.yaml --name pair; ramet group snapshot pair --tag sim-pair; ramet down -t 0 pair
            ramet network create lan; ramet volume create --size 16m first; ramet run --rm -v first:/v %1$s true; ramet volume rm first
            ramet run --rm --network bridged -p 80 %1$s true
            ramet volume create --shared common; ramet run --rm --hypervisor qemu -v common:/common %1$s true; ramet env api
            echo first | ramet secret create first --host api.example; ramet run --rm --secret first=KEY %1$s true; ramet secret rm first
            mkdir -p first; printf 'FROM builtin/busybox\\nRUN true' > first/Dockerfile; ramet build --network none -t first first; ramet image rm first
            ramet pool prune
            """.formatted(BOX);

    private static final String CLEAR_BUILD_CACHE =
            "curl -sf -X POST --unix-socket \"$(docker_socket)\" localhost/build/prune";

    /** Each prints candidates: this home's processes, and no others. */
    private static final Map<String, String> VICTIMS = new TreeMap<>(Map.of(
            "daemon", "mine java",
            "VMM", "mine 'qemu-system.*|ramet-gofer'; sentries",
            "keeper", "mine ramet-keeper",
            "network helper", "mine ramet-gate; for k in $(mine ramet-keeper); do pgrep -P $k 'pas(ta|st)'; done",
            "client", "for p in $(pgrep -x ramet); do grep -qzxF \"CHAOS=$HOME\" /proc/$p/environ && echo $p; done"));

    private final TestHost host;
    private final Tally tally = new Tally();
    private final List<Worker> workers = new ArrayList<>();
    private final Random random;
    private final String before;

    public Chaos(TestHost host, String engine, long seed, int clients) {
        this.host = host;
        random = new Random(seed);
        host.use(engine);
        host.text(SET_UP + CLEAR_BUILD_CACHE);
        before = Leaks.list(host);
        for (int number = 0; number < clients; number++) {
            workers.add(new Worker(host, engine, "w" + number, new Random(random.nextLong()), tally));
        }
    }

    /**
     * The seed fixes each client's choices and the kinds of victim; how they interleave is up to the host. The clients go on until the
     * last kill, since one that meets no operation shows little.
     */
    public void run(int operations, int kills) {
        AtomicInteger begun = new AtomicInteger();
        AtomicInteger killed = new AtomicInteger();
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            CompletableFuture<?>[] jobs = workers.stream()
                    .map(worker -> CompletableFuture.runAsync(
                            () -> {
                                try {
                                    while (begun.getAndIncrement() < operations || killed.get() < kills) {
                                        worker.act();
                                    }
                                } finally {
                                    // One that fails ends the others.
                                    begun.set(operations);
                                    killed.set(kills);
                                }
                            },
                            threads))
                    .toArray(CompletableFuture[]::new);
            try {
                for (int done = 0; done < kills; done = killed.get()) {
                    LockSupport.parkNanos(random.nextLong(300_000_000));
                    if (begun.get() >= (long) done * operations / kills && tryKill(done)) {
                        killed.incrementAndGet();
                    }
                }
            } finally {
                killed.set(kills);
            }
            CompletableFuture.allOf(jobs).join();
        }
    }

    /** Repeats each operation until it passes, while the daemon dies once at every place where it takes something. */
    public int crashAtEveryStep() {
        host.text(": > crashes");
        try {
            workers.getFirst().doEachUntilItPasses();
        } finally {
            host.text("mv crashes crashed");
        }
        return Integer.parseInt(host.text("wc -l < crashed"));
    }

    /** Checks all that was acknowledged, removes it, and checks that nothing else is left. */
    public Tally finish() {
        workers.parallelStream().forEach(Worker::checkAndRemoveAll);
        host.text(CLEAR_BUILD_CACHE + "; quietly ramet run --rm --hypervisor qemu -v common:/common " + BOX
                + " sh -c 'rm -rf /common/*'");
        assertEquals(List.of(), leaks(Duration.ofSeconds(30)));
        assertEquals("", host.text("grep -rls -D skip " + SECRET_VALUE + " \"$RAMET_HOME\" || true"));
        host.text(
                "ramet volume rm common; ramet network rm lan; ramet snapshot rm sim-base; ramet snapshot rm sim-pair");
        return tally;
    }

    /** Those that never passed. */
    public List<String> unproven() {
        return Stream.of(Worker.Operation.values())
                .map(Enum::name)
                .filter(operation -> tally.sum("passed: " + operation) == 0)
                .toList();
    }

    public List<String> leaks(Duration timeout) {
        Set<String> known = before.lines().collect(Collectors.toSet());
        for (Instant end = Instant.now().plus(timeout); ; LockSupport.parkNanos(500_000_000)) {
            host.text("ramet pool prune");
            List<String> added = Leaks.list(host)
                    .lines()
                    .filter(line -> !known.contains(line))
                    .toList();
            if (added.isEmpty() || Instant.now().isAfter(end)) {
                return added;
            }
        }
    }

    private boolean tryKill(int number) {
        List<String> kinds = List.copyOf(VICTIMS.keySet());
        String kind = number % 3 == 0 ? "daemon" : kinds.get(random.nextInt(kinds.size()));
        boolean killed =
                host.run("""
                        set +e; mine() { pgrep -x "$1" | sed 's|.*|/proc/&/cwd|' | xargs -r sh -c 'find "$@" -lname "$RAMET_HOME*"' - | cut -d/ -f3; }
                        # A sentry's children have its name, but are the guest's own processes.
                        sentries() { mine 'gvisor-.*' | grep -vxFf <(pgrep -P "$(pgrep -d, -x 'gvisor-.*')"); }
                        pids=($(%s)); ((${#pids[@]})) && kill -9 ${pids[%d %% ${#pids[@]}]}
                        """.formatted(VICTIMS.get(kind), random.nextInt(1000))).status() == 0;
        if (killed) {
            tally.count("killed: " + kind);
        }
        return killed;
    }
}
