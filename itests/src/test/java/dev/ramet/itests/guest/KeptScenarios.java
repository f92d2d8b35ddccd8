package dev.ramet.itests.guest;

import static dev.ramet.api.RametException.Kind.CONFLICT;
import static dev.ramet.api.RametException.Kind.EXHAUSTED;
import static dev.ramet.api.RametException.Kind.INVALID;
import static dev.ramet.api.RametException.Kind.NOT_FOUND;
import static dev.ramet.itests.guest.Scenarios.eventually;
import static dev.ramet.itests.guest.Scenarios.fails;
import static dev.ramet.itests.guest.Scenarios.refused;
import static dev.ramet.itests.guest.Scenarios.rest;
import static dev.ramet.itests.guest.Scenarios.same;
import static dev.ramet.itests.guest.Scenarios.script;
import static dev.ramet.itests.guest.Scenarios.sh;
import static dev.ramet.itests.guest.Scenarios.upTo;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.vm.KeptCommand;
import dev.ramet.api.vm.KeptCommands;
import dev.ramet.api.vm.KeptCommands.Reader;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.Signals;
import dev.ramet.api.vm.StartFailure;
import dev.ramet.api.vm.TerminalSize;
import dev.ramet.api.vm.Vm;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** For a VM of the image {@code toolbox}. */
public final class KeptScenarios {
    private static final ProcessSpec ECHOING =
            script("while read -r line; do echo \"$$ $line\"; done; exit 7").withInput(true);

    private KeptScenarios() {}

    public static void everyday(Vm vm) throws Exception {
        KeptCommands kept = vm.keptCommands();
        ProcessSpec asked = ECHOING.withUser("ada").withEnvironment(List.of("A=é"));
        int pid;
        try (Reader first = kept.start(asked, "tag")) {
            pid = first.pid();
            try (Reader second = kept.attach(pid)) {
                send(kept, pid, "one\n");
                same(pid + " one\n", upTo("\n", first));
                same(pid + " one\n", upTo("\n", second));
            }
        }
        same(List.of(new KeptCommand(pid, asked, "tag")), kept.list());
        refused(CONFLICT, () -> kept.resize(pid, new TerminalSize(1, 1)));
        send(kept, pid, "two\n");
        kept.closeInput(pid);
        eventually(() -> kept.list().isEmpty());
        refused(NOT_FOUND, () -> kept.signal(pid, Signals.TERM));
        try (Reader late = kept.attach(pid)) {
            same(pid + " two\n7", rest(late) + late.exitStatus());
        }
        refused(NOT_FOUND, () -> kept.attach(pid));
        refused(NOT_FOUND, () -> kept.signal(1, Signals.KILL));
        refused(INVALID, () -> kept.start(script("true"), "x".repeat(300_000)));
        same(
                127,
                fails(StartFailure.class, () -> kept.start(ProcessSpec.of(List.of("missing")), ""))
                        .status());

        try (Reader sleeper = kept.start(script("sleep 71 & echo ready; wait"), "")) {
            upTo("ready", sleeper);
            refused(CONFLICT, () -> send(kept, sleeper.pid(), "x"));
            kept.signal(sleeper.pid(), Signals.KILL);
            same("137", rest(sleeper).strip() + sleeper.exitStatus());
        }
        eventually(() -> !sh(vm, "ps").contains("sleep 71"));
        same(List.of(), kept.list());
    }

    public static void floods(Vm vm) throws Exception {
        KeptCommands kept = vm.keptCommands();
        int pid = leave(kept.start(script("cat; echo end").withInput(true), ""));
        send(kept, pid, "x".repeat(2 << 20));
        kept.closeInput(pid);
        eventually(() -> kept.list().isEmpty());
        try (Reader late = kept.attach(pid)) {
            String held = rest(late);
            same(true, held.endsWith("xend\n") && held.length() > 200_000 && held.length() <= 256 * 1024);
        }
        try (Reader slow = kept.start(script("head -c 2000000 /dev/zero"), "")) {
            Thread.sleep(500);
            same(2_000_000, rest(slow).length());
        }

        int deaf = leave(kept.start(script("sleep 600").withInput(true), ""));
        CompletableFuture<Void> blocked = CompletableFuture.runAsync(() -> send(kept, deaf, "x".repeat(1 << 20)));
        Thread.sleep(500);
        same(false, blocked.isDone());
        kept.signal(deaf, Signals.KILL);
        blocked.get();
    }

    public static void crowd(Vm vm) throws Exception {
        KeptCommands kept = vm.keptCommands();
        ProcessSpec sleeper = ProcessSpec.of(List.of("sleep", "900"));
        for (int count = 0; count < KeptCommands.MAX_RUNNING; count++) {
            leave(kept.start(sleeper, ""));
        }
        refused(EXHAUSTED, () -> kept.start(sleeper, ""));
        List<KeptCommand> all = kept.list();
        same(KeptCommands.MAX_RUNNING, all.size());
        all.forEach(command -> kept.signal(command.pid(), Signals.KILL));
        eventually(() -> kept.list().isEmpty());
        leave(kept.start(sleeper, ""));
        refused(NOT_FOUND, () -> kept.attach(all.getFirst().pid()));
    }

    /** Leaves a filter, a terminal and a talker, the last of them with a reader that never reads. */
    public static void begin(Vm vm) {
        KeptCommands kept = vm.keptCommands();
        send(kept, leave(kept.start(ECHOING, "filter")), "before\n");
        ProcessSpec shell = ProcessSpec.of(List.of("sh"))
                .withTerminal(new TerminalSize(24, 80))
                .withInput(true);
        try (Reader terminal = kept.start(shell, "terminal")) {
            send(kept, terminal.pid(), "secret=$((6 * 7)); echo set $secret\n");
            upTo("set 42", terminal);
        }
        kept.start(script("head -c 1000000 /dev/zero; touch /tmp/talked; sleep 900"), "talker");
    }

    /** In a clone of that VM, or under another daemon. */
    public static void resume(Vm vm) throws Exception {
        KeptCommands kept = vm.keptCommands();
        List<KeptCommand> all = kept.list();
        same(
                List.of("filter", "terminal", "talker"),
                all.stream().map(KeptCommand::tag).toList());
        eventually(() -> sh(vm, "ls /tmp").contains("talked"));
        try (Reader filter = kept.attach(all.getFirst().pid())) {
            send(kept, filter.pid(), "after\n");
            kept.closeInput(filter.pid());
            same(filter.pid() + " before\n" + filter.pid() + " after\n7", rest(filter) + filter.exitStatus());
        }
        try (Reader terminal = kept.attach(all.get(1).pid())) {
            refused(CONFLICT, () -> kept.closeInput(terminal.pid()));
            kept.resize(terminal.pid(), new TerminalSize(33, 99));
            send(kept, terminal.pid(), "echo $secret $(stty size); exit 3\n");
            same(true, rest(terminal).contains("42 33 99"));
            same(3, terminal.exitStatus());
        }
    }

    private static int leave(Reader reader) {
        reader.close();
        return reader.pid();
    }

    private static void send(KeptCommands kept, int pid, String text) {
        kept.send(pid, text.getBytes(UTF_8));
    }
}
