package dev.ramet.itests.chaos;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.itests.rig.Result;
import dev.ramet.itests.rig.TestHost;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** One client, with things of its own and a model of them. An operation that fails may or may not have happened. */
final class Worker {
    private static final String BASE = "sim-base";
    private static final int MAX_VMS = 2;
    private static final int MAX_SNAPSHOTS = 3;
    private static final int MAX_TRIES = 200;

    enum Operation {
        RUN(10),
        EXEC(30),
        SNAPSHOT(10),
        CLONE(10),
        API_CLONE(4),
        FORK(6),
        POOL(5),
        VOLUME_WRITE(5),
        SHARE_WRITE(5),
        SHARED_VOLUME_WRITE(2),
        GROUP_CLONE(3),
        RESTART(2),
        EXPIRY(3),
        SECRET(2),
        BUILD(1),
        BUNDLE_UPDATE(1),
        REMOVE(9);

        private final int weight;

        Operation(int weight) {
            this.weight = weight;
        }
    }

    private static final List<Operation> TICKETS = Stream.of(Operation.values())
            .flatMap(operation -> Collections.nCopies(operation.weight, operation).stream())
            .toList();

    private final TestHost host;
    private final String own;
    private final Random random;
    private final String engine;
    private final Tally tally;
    private final Map<String, Contents> vms = new TreeMap<>();
    private final Map<String, Contents> snapshots = new TreeMap<>();
    private final Contents volume = new Contents();
    private final Contents share = new Contents();
    private final Contents sharedVolume = new Contents();
    private int serial;
    private String lastFailure = "";

    Worker(TestHost host, String engine, String own, Random random, Tally tally) {
        this.host = host;
        this.engine = engine;
        this.own = own;
        this.random = random;
        this.tally = tally;
        host.text("mkdir -p " + own);
    }

    void act() {
        perform(TICKETS.get(random.nextInt(TICKETS.size())));
    }

    /** A run takes one of three kinds of network in turn. */
    void doEachUntilItPasses() {
        for (Operation operation : Stream.concat(Stream.of(Operation.RUN, Operation.RUN), Stream.of(Operation.values()))
                .toList()) {
            for (int tries = 0; !perform(operation); tries++) {
                assertTrue(tries < MAX_TRIES / 4, operation + " never passed: " + lastFailure);
            }
        }
    }

    void checkAndRemoveAll() {
        List.copyOf(vms.keySet()).forEach(this::checkAndRemove);
        List.copyOf(snapshots.keySet()).forEach(this::checkAndRemoveSnapshot);
        removeUnacknowledged();
        volume.check(own + "'s volume", insist(inVolume(Contents.reading("/v"))));
        share.check(own + "'s folder", insist(Contents.reading(own)));
        sharedVolume.check(own + "'s part of the shared volume", insist(inSharedVolume(Contents.reading("."))));
        insist("ramet volume rm " + own);
    }

    private boolean perform(Operation operation) {
        boolean needsVm = Set.of(Operation.EXEC, Operation.SNAPSHOT, Operation.FORK, Operation.REMOVE)
                .contains(operation);
        if (needsVm && vms.isEmpty()) {
            perform(Operation.CLONE);
            return false;
        }
        String vm = vms.isEmpty() ? "" : pick(vms);
        String name = own + "-" + serial++;
        boolean passed = switch (operation) {
            case RUN -> {
                String network = List.of("rootless", "bridged", "lan").get(tally.sum("passed: RUN") % 3);
                yield create(
                        name,
                        new Contents(),
                        "ramet run -d --name %s --network %s -p 80 %s sleep 999999"
                                .formatted(name, network, Chaos.BOX));
            }
            case EXEC -> write(vms.get(vm), name, "ramet exec " + vm + " " + Contents.writing("", name));
            case SNAPSHOT -> snapshot(vm, name);
            case CLONE -> {
                String tag = snapshots.isEmpty() ? BASE : pick(snapshots);
                String mode = engine.equals("gvisor")
                        ? "eager"
                        : List.of("file", "lazy", "eager").get(random.nextInt(3));
                yield create(
                        name,
                        snapshots.getOrDefault(tag, new Contents()).copy(),
                        "ramet clone %s --name %s --memory-mode %s".formatted(tag, name, mode));
            }
            case API_CLONE -> create(name, new Contents(), """
                    eval "$(ramet env api)"
                    post() { curl -sf --unix-socket "$RAMET_API_SOCKET" http://ramet/v1/vms -H 'Idempotency-Key: %1$s' -d '{"snapshot": "%2$s", "name": "%1$s"}'; }
                    post || { ramet daemon start; post; }""".formatted(name, BASE));
            case SHARED_VOLUME_WRITE -> write(sharedVolume, name, inSharedVolume(Contents.writing(".", name)));
            case RESTART -> restart(name);
            // Nothing but its time removes it, so one that stays is found as a leak.
            case EXPIRY -> attempt("ramet clone %s --name %s-brief --ttl 3s".formatted(BASE, name));
            case SECRET -> useSecret(name);
            case BUILD -> build(name);
            case FORK -> create("", vms.get(vm).copy(), "ramet fork " + vm);
            case POOL -> attempt("ramet pool set " + (snapshots.isEmpty() ? BASE + " 0" : pick(snapshots) + " 1"));
            case VOLUME_WRITE -> write(volume, name, inVolume(Contents.writing("/v", name)));
            case SHARE_WRITE ->
                write(
                        share,
                        name,
                        "ramet run --rm -v ./%s:/s %s %s".formatted(own, Chaos.BOX, Contents.writing("/s", name)));
            case GROUP_CLONE -> {
                boolean copied =
                        attempt("ramet group clone sim-pair --name %1$s && ramet exec %1$s-a nslookup -type=a b."
                                .formatted(name));
                insist("ramet down -t 0 %1$s || true; ramet group ls -q > %2$s.groups; not grep -x %1$s %2$s.groups"
                        .formatted(name, own));
                yield copied;
            }
            case BUNDLE_UPDATE ->
                attempt("ramet shell felix:update dev.ramet."
                        + List.of("core", "hypervisor." + engine, "page.server", "volume.fuse", "topology")
                                .get(random.nextInt(5)));
            case REMOVE -> {
                checkAndRemove(vm);
                yield true;
            }
        };
        tally.count((passed ? "passed: " : "cut short: ") + operation);
        if (!passed && needsVm && !insist("ramet inspect " + vm).contains("\"status\": \"running\"")) {
            checkAndRemove(vm);
        }
        if (vms.size() > MAX_VMS) {
            checkAndRemove(pick(vms));
        }
        if (snapshots.size() > MAX_SNAPSHOTS) {
            checkAndRemoveSnapshot(pick(snapshots));
        }
        return passed;
    }

    /** The workload fails once, having noted that on its disk. */
    private boolean restart(String name) {
        boolean passed = attempt("""
                ramet run -d --name %1$s --restart on-failure %2$s sh -c '[ -e /ran ] || { touch /ran; sync; exit 1; }; echo again; exec sleep 999999'
                for ((tries = 0; tries < 100; tries++)); do quietly logged %1$s again && exit; sleep 0.3; done; false""".formatted(name, Chaos.BOX));
        remove(name);
        return passed;
    }

    private boolean useSecret(String name) {
        Result result = execute("""
                echo %3$s | quietly ramet secret create %1$s --host api.example
                ramet run --rm --secret %1$s=KEY %2$s sh -c 'echo got $KEY'""".formatted(name, Chaos.BOX, Chaos.SECRET_VALUE));
        assertFalse(result.stdout().contains(Chaos.SECRET_VALUE), result::toString);
        insist("ramet secret rm %1$s || true; ramet secret ls > %2$s.secrets; not grep '^%1$s ' %2$s.secrets"
                .formatted(name, own));
        return result.status() == 0;
    }

    /** An image that is stored, whether or not its build was acknowledged, must be whole. */
    private boolean build(String name) {
        boolean passed = attempt("""
                mkdir -p %2$s.build; printf 'FROM builtin/busybox\\nRUN echo %1$s > /built\\n' > %2$s.build/Dockerfile
                ramet build -q --network none -t %1$s %2$s.build""".formatted(name, own));
        if (passed || insist("sleep 1; ramet image ls").contains(name + ":")) {
            assertEquals(
                    name,
                    insist("ramet run --rm -m 192m %s cat /built".formatted(name))
                            .strip());
            insist("ramet image rm %1$s || true; ramet image ls > %2$s.images; not grep %1$s: %2$s.images"
                    .formatted(name, own));
        }
        return passed;
    }

    /** All clients write it at once, which only machines can. */
    private String inSharedVolume(String command) {
        return "ramet run --rm --hypervisor qemu -v common:/common -w /common/%s %s %s"
                .formatted(own, Chaos.BOX, command);
    }

    /** With no name, the command prints it. */
    private boolean create(String name, Contents contents, String command) {
        Result result = execute(command);
        if (result.status() == 0) {
            vms.put(name.isEmpty() ? result.text() : name, contents);
        } else {
            removeUnacknowledged();
        }
        return result.status() == 0;
    }

    private void removeUnacknowledged() {
        insist("ramet ls -a | awk '{ print $2 }'")
                .lines()
                .filter(vm -> vm.matches(own + "-[0-9]+(-[0-9a-f]{8}[0-9a-f-]*)?") && !vms.containsKey(vm))
                .forEach(this::remove);
    }

    private boolean write(Contents contents, String token, String command) {
        contents.possible().add(token);
        return attempt(command) && contents.certain().add(token);
    }

    /** One that appears though it was not acknowledged must be whole too. It may still be on its way, if only the client died. */
    private boolean snapshot(String vm, String tag) {
        boolean passed = attempt("ramet snapshot create " + vm + " --tag " + tag);
        if (passed || insist("sleep 1; ramet snapshot ls").contains(tag + " ")) {
            snapshots.put(tag, vms.get(vm).copy());
        }
        return passed;
    }

    /** One that was killed boots again, with its disk. */
    private void checkAndRemove(String vm) {
        vms.remove(vm)
                .check(
                        vm,
                        insist("ramet start %1$s > /dev/null; ramet exec %1$s %2$s"
                                .formatted(vm, Contents.reading("/"))));
        tally.count("checked: VM");
        remove(vm);
    }

    private void checkAndRemoveSnapshot(String tag) {
        String reader = tag + "-reader";
        snapshots
                .remove(tag)
                .check(
                        tag,
                        insist(
                                "ramet rm -f -t 0 %2$s &> /dev/null || true; ramet clone %1$s --name %2$s > /dev/null; ramet exec %2$s %3$s"
                                        .formatted(tag, reader, Contents.reading("/"))));
        tally.count("checked: snapshot");
        remove(reader);
        insist("ramet snapshot rm -f %1$s || true; ramet snapshot ls > %2$s.tags; not grep '^%1$s ' %2$s.tags"
                .formatted(tag, own));
    }

    private void remove(String vm) {
        insist("ramet rm -f -t 0 %1$s || true; ramet ls -a > %2$s.vms; not grep ' %1$s ' %2$s.vms".formatted(vm, own));
    }

    /** A VM whose client died holds the volume until it is ended, which this does not wait for. */
    private String inVolume(String command) {
        return "ramet rm -f -t 0 %1$s-v &> /dev/null || true; ramet run --rm --name %1$s-v -v %1$s:/v %2$s %3$s"
                .formatted(own, Chaos.BOX, command);
    }

    private boolean attempt(String command) {
        return execute(command).status() == 0;
    }

    private String insist(String command) {
        Result result = execute(command);
        for (int tries = 0; result.status() != 0 && tries < MAX_TRIES / 4; tries++) {
            result = execute("sleep 0.5; " + command);
        }
        assertEquals(0, result.status(), command + " gave " + result);
        return result.stdout();
    }

    private Result execute(String command) {
        Result result = host.run("export CHAOS=$HOME; " + command);
        lastFailure = result.status() == 0 ? lastFailure : command + " gave " + result;
        assertFalse(
                result.stderr().contains("internal error"),
                () -> command + " gave " + result
                        + host.run("grep -A20 SEVERE \"$RAMET_HOME/daemon.log\"")
                                .stdout());
        return result;
    }

    private String pick(Map<String, Contents> things) {
        return List.copyOf(things.keySet()).get(random.nextInt(things.size()));
    }
}
