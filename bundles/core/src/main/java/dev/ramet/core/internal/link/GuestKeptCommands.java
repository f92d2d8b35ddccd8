package dev.ramet.core.internal.link;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.KeptCommand;
import dev.ramet.api.vm.KeptCommands;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.StartFailure;
import dev.ramet.api.vm.TerminalSize;
import dev.ramet.support.Struct;
import dev.ramet.support.Undo;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * The host's side of {@code agent/kept.c}. The agent alone knows the commands, so clones and later daemons have them too.
 *
 * @param resolve fills a command in with the workload's settings
 */
public record GuestKeptCommands(Supplier<Agent> enter, UnaryOperator<ProcessSpec> resolve) implements KeptCommands {
    private static final int SIGNAL = 0;
    private static final int RESIZE = 1;
    private static final int CLOSE_INPUT = 2;

    private static final int MAX_SIGNAL = 64;

    @Override
    public Reader start(ProcessSpec process, String tag) {
        Struct note = KeptNote.write(process, tag);
        Agent agent = agent();
        GuestChannel channel = agent.openInContainer(new Struct()
                .u8(Requests.KIND_KEPT)
                .u32(note.size())
                .then(note)
                .then(agent.execFields(0, resolve.apply(process))));
        try {
            channel.awaitStart();
        } catch (StartFailure e) {
            throw Refusals.kindOf(e.status()) == RametException.Kind.EXHAUSTED
                    ? RametException.exhausted(
                            "the VM has no room for another kept command; at most " + MAX_RUNNING + " can run")
                    : e;
        }
        synchronized (agent.keptOutputs()) {
            return firstReader(agent.keptOutputs(), channel, channel.pid());
        }
    }

    @Override
    public List<KeptCommand> list() {
        Agent agent = agent();
        List<KeptCommand> commands = new ArrayList<>();
        for (int above = 0; ; above = commands.getLast().pid()) {
            GuestLink.Reply next =
                    agent.link().request(FrameType.DESCRIBE_KEPT, new Struct().u32(above), agent.timeout());
            if (next.value() == 0) {
                return commands;
            }
            // Some may end, and others start, while the list is made.
            if (next.value() <= above || commands.size() == 2 * MAX_RUNNING) {
                throw Refusals.malformed();
            }
            commands.add(KeptNote.read(next.value(), next.rest()));
        }
    }

    @Override
    public Reader attach(int pid) {
        Agent agent = agent();
        Map<Integer, KeptOutput> outputs = agent.keptOutputs();
        Reader reader;
        GuestChannel channel;
        synchronized (outputs) {
            reader = Optional.ofNullable(outputs.get(pid))
                    .flatMap(KeptOutput::join)
                    .orElseGet(() -> firstReader(outputs, open(agent, Requests.KIND_FOLLOW, pid), pid));
            channel = requireNonNull(outputs.get(pid)).channel();
        }
        try (Undo undo = new Undo()) {
            undo.add(reader);
            awaitStart(channel, pid, "cannot be followed");
            undo.keep();
            return reader;
        }
    }

    @Override
    public void send(int pid, byte[] bytes) {
        try (GuestChannel feed = open(agent(), Requests.KIND_FEED, pid)) {
            feed.write(0, bytes);
            awaitStart(feed, pid, "has no open input");
            if (feed.hasEnded()) {
                // Throws if it was the VM that ended.
                feed.exitStatus();
            }
        }
    }

    @Override
    public void closeInput(int pid) {
        control(pid, new Struct().u8(CLOSE_INPUT), "has a terminal, whose input cannot be closed; send it Ctrl-D");
    }

    @Override
    public void resize(int pid, TerminalSize size) {
        control(pid, new Struct().u8(RESIZE).u32(size.rows()).u32(size.columns()), "has no terminal");
    }

    @Override
    public void signal(int pid, int signal) {
        if (signal < 1 || signal > MAX_SIGNAL) {
            throw RametException.invalid("a signal is from 1 to " + MAX_SIGNAL + ", not " + signal);
        }
        control(pid, new Struct().u8(SIGNAL).u32(signal), "cannot be signalled");
    }

    private Agent agent() {
        Agent agent = enter.get();
        agent.requireRecent("keep commands");
        return agent;
    }

    private void control(int pid, Struct action, String obstacle) {
        Agent agent = agent();
        int status = agent.link()
                .request(FrameType.CONTROL_KEPT, new Struct().u32(pid).then(action), agent.timeout())
                .value();
        if (status != 0) {
            throw refusal(status, pid, obstacle);
        }
    }

    private static GuestChannel open(Agent agent, int kind, int pid) {
        return agent.openInContainer(new Struct().u8(kind).u32(pid));
    }

    private static Reader firstReader(Map<Integer, KeptOutput> outputs, GuestChannel channel, int pid) {
        KeptOutput output = new KeptOutput(channel, pid, closed -> {
            synchronized (outputs) {
                outputs.remove(pid, closed);
            }
        });
        outputs.put(pid, output);
        return output.join().orElseThrow();
    }

    private static void awaitStart(GuestChannel channel, int pid, String obstacle) {
        try {
            channel.awaitStart();
        } catch (StartFailure e) {
            throw refusal(e.status(), pid, obstacle);
        }
    }

    private static RametException refusal(int status, int pid, String obstacle) {
        RametException.Kind kind = Refusals.kindOf(status);
        return new RametException(
                kind,
                switch (kind) {
                    case NOT_FOUND -> "no kept command with the pid " + pid + " is running";
                    case EXHAUSTED -> "the VM has no room for another stream";
                    default -> "the command " + pid + " " + obstacle;
                },
                null);
    }
}
