package dev.ramet.core.internal.link;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.RametException;
import dev.ramet.api.Trace;
import dev.ramet.api.vm.Attachment;
import dev.ramet.api.vm.Output;
import dev.ramet.api.vm.TerminalSize;
import dev.ramet.core.internal.model.Offsets;
import dev.ramet.support.Changes;
import dev.ramet.support.Mutex;
import dev.ramet.support.RawText;
import dev.ramet.support.Struct;
import dev.ramet.support.Undo;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A command, or a TCP connection, in the guest. Its state is guarded by the link's lock. */
public final class GuestChannel implements Attachment {
    public static final long MAIN = 1;

    private static final int WINDOW_BYTES = 256 * 1024;
    private static final int CHUNK_BYTES = 30 * 1024;

    /** A window, and the largest pipe that a dead command can have left full. */
    private static final int MAX_WAITING_BYTES = 2 * WINDOW_BYTES + (1 << 20);

    private final GuestLink link;
    private final long id;
    private final Duration timeout;
    private final List<ReceivedStream> streams;
    private final Set<ReceivedStream> ready = new LinkedHashSet<>();
    private final NavigableMap<Long, Frame> unacknowledgedInput = new TreeMap<>();
    private final Changes changes;

    /** Null once the agent is known to have the channel. */
    private @Nullable Struct opening;

    private long inputAcknowledged;
    private long inputReceived;
    private final Mutex appending = new Mutex();
    private boolean inputEnded;
    private boolean started;
    private int pid;
    private List<Trace.Phase> startPhases = List.of();
    private boolean draining;
    private volatile boolean resumable;
    private @Nullable TerminalSize size;
    private @Nullable Ending ending;

    GuestChannel(GuestLink link, long id, Offsets from, @Nullable Struct opening, Duration timeout) {
        this.link = link;
        this.id = id;
        this.opening = opening;
        this.timeout = timeout;
        changes = new Changes(link);
        streams = Stream.of(Output.Stream.STDOUT, Output.Stream.STDERR)
                .map(stream -> new ReceivedStream(stream, from.of(stream)))
                .toList();
    }

    long id() {
        return id;
    }

    Duration timeout() {
        return timeout;
    }

    boolean isResumable() {
        return resumable;
    }

    @Override
    public String token() {
        // Only a client that has been given this can come back.
        resumable = true;
        link.marks().ifPresent(marks -> marks.noteReturningClient(id));
        return Long.toHexString(id);
    }

    /** The command's pid in the VM, outside the container, unless it is kept. It is 0 until the start, or if the agent is too old to say. */
    @Override
    public int pid() {
        synchronized (link) {
            return pid;
        }
    }

    /** Returns this channel once its command runs; otherwise closes it and throws. */
    public GuestChannel awaitStart() {
        try (Undo undo = new Undo()) {
            undo.add(this);
            synchronized (link) {
                if (!changes.await(() -> started || ending != null, timeout)) {
                    throw new RametException(
                            "the guest did not start the command within " + timeout.toSeconds() + " s");
                }
                if (!started) {
                    awaitEnding().statusOrThrow();
                }
                Trace.mark("start the command", startPhases);
            }
            undo.keep();
            return this;
        }
    }

    @Override
    public Optional<Output> next() {
        synchronized (link) {
            streams.forEach(this::acknowledge);
            changes.await(() -> !ready.isEmpty() || ending != null);
            Optional<ReceivedStream> first = ready.stream().findFirst();
            first.ifPresent(ready::remove);
            return first.map(ReceivedStream::take);
        }
    }

    public Ending awaitEnding() {
        synchronized (link) {
            changes.await(() -> ending != null);
            return requireNonNull(ending);
        }
    }

    public boolean hasEnded() {
        synchronized (link) {
            return ending != null;
        }
    }

    @Override
    public int exitStatus() {
        return awaitEnding().statusOrThrow();
    }

    @Override
    public void write(long offset, byte[] bytes) {
        synchronized (link) {
            inputAcknowledged = Math.max(inputAcknowledged, offset);
            for (int start = 0; start < bytes.length && ending == null; start += CHUNK_BYTES) {
                int length = Math.min(CHUNK_BYTES, bytes.length - start);
                long end = offset + start + length;
                changes.await(() -> end - inputAcknowledged <= WINDOW_BYTES || ending != null);
                Frame frame = new Frame(
                        FrameType.INPUT, id, new Struct().u64(offset + start).bytes(bytes, start, length));
                unacknowledgedInput.put(end, frame);
                link.send(frame);
            }
            changes.await(() -> inputAcknowledged >= offset + bytes.length || ending != null);
        }
    }

    /** Writes after whatever the agent has, which it says before it reports the start to a new daemon. */
    public void append(byte[] bytes) {
        appending.run(() -> {
            synchronized (link) {
                changes.await(() -> ending != null
                        || (started && inputAcknowledged >= inputReceived && unacknowledgedInput.isEmpty()));
                write(inputAcknowledged, bytes);
            }
        });
    }

    @Override
    public void closeInput() {
        synchronized (link) {
            inputEnded = true;
            send(FrameType.INPUT_END, new Struct());
        }
    }

    @Override
    public void resize(TerminalSize changed) {
        synchronized (link) {
            size = changed;
            send(FrameType.RESIZE, new Struct().u32(changed.rows()).u32(changed.columns()));
        }
    }

    @Override
    public void signal(int signal) {
        signalAndAsk(signal, timeout);
    }

    /** Sends the signal, and returns whether the process has a way to notice it. */
    public boolean signalAndAsk(int signal, Duration limit) {
        return link.request(FrameType.SIGNAL, new Struct().u64(id).u32(signal), limit)
                        .value()
                != 0;
    }

    @Override
    public void release() {
        synchronized (link) {
            link.spare(id);
            letGo();
        }
    }

    private void letGo() {
        link.remove(this);
        fail("the command was let go of");
    }

    @Override
    public void close() {
        synchronized (link) {
            if (ending instanceof Ending.Lost) {
                letGo();
                return;
            }
            if (ending == null) {
                link.noteCutShort();
            }
            send(FrameType.CLOSE, new Struct());
            letGo();
        }
        if (resumable) {
            link.marks().ifPresent(marks -> marks.forget(id));
        }
    }

    /** Unlike {@link #next}, also after the end, since a kept command's next reader gets whatever is left. */
    void acknowledgeTaken() {
        synchronized (link) {
            streams.stream().filter(stream -> stream.acknowledge(false)).forEach(this::sendAcknowledgement);
        }
    }

    /** Has the agent drop a kept command that has ended, which an ordinary close leaves to its next reader. */
    void forgetKept() {
        send(FrameType.CLOSE, new Struct().u8(1));
    }

    /** The VM is about to end: takes the rest of the output however slow the reader is, and waits for the status. */
    void drain(Duration limit) {
        synchronized (link) {
            draining = true;
            streams.forEach(this::acknowledge);
            changes.await(() -> ending != null, limit);
        }
    }

    /** Tells a newly connected agent all that it may have missed. */
    void synchronise() {
        Struct from = new Struct();
        streams.forEach(stream -> from.u64(stream.received()));
        send(opening == null ? FrameType.ATTACH : FrameType.OPEN, opening == null ? from : from.then(opening));
        streams.stream().filter(stream -> stream.acknowledged() > 0).forEach(this::sendAcknowledgement);
        unacknowledgedInput.values().forEach(link::send);
        if (inputEnded) {
            closeInput();
        }
        if (size != null) {
            resize(size);
        }
    }

    void receive(Frame frame) {
        if (ending != null) {
            return;
        }
        opening = null;
        ByteBuffer payload = frame.payload();
        switch (frame.type()) {
            case STARTED -> {
                started = true;
                startPhases = Phases.read(payload);
                pid = payload.remaining() == Integer.BYTES ? Math.max(0, payload.getInt()) : 0;
            }
            case OUTPUT -> receiveOutput(streams.get(payload.get() & 1), payload.getLong(), payload);
            case INPUT_ACK -> {
                inputAcknowledged = Math.max(inputAcknowledged, payload.getLong());
                inputReceived = payload.hasRemaining() ? payload.getLong() : inputAcknowledged;
                unacknowledgedInput.headMap(inputAcknowledged, true).clear();
            }
            case EXIT ->
                ending = ending(payload.get(), payload.getInt() & 0xFF, RawText.tame(RawText.readTerminated(payload)));
            default -> {}
        }
        changes.announce();
    }

    void fail(String reason) {
        if (ending == null) {
            ending = new Ending.Lost(reason);
        }
        changes.announce();
    }

    private void receiveOutput(ReceivedStream stream, long offset, ByteBuffer bytes) {
        if (offset < 0 || stream.waitingBytes() + bytes.remaining() > MAX_WAITING_BYTES) {
            fail("the guest sent more output than it was allowed to");
            return;
        }
        stream.add(offset, bytes);
        if (stream.waitingBytes() > 0) {
            ready.add(stream);
        }
        if (draining) {
            acknowledge(stream);
        }
    }

    private void acknowledge(ReceivedStream stream) {
        if (stream.acknowledge(draining) && ending == null) {
            sendAcknowledgement(stream);
        }
    }

    private void sendAcknowledgement(ReceivedStream stream) {
        send(FrameType.OUTPUT_ACK, new Struct().u8(streams.indexOf(stream)).u64(stream.acknowledged()));
    }

    private void send(FrameType type, Struct fields) {
        link.send(new Frame(type, id, fields));
    }

    private static Ending ending(int kind, int status, String message) {
        return switch (kind) {
            case 0 -> new Ending.Exited(status);
            case 1 -> new Ending.NotStarted(status, message);
            case 2 -> new Ending.Reboot();
            default -> new Ending.Lost("the command is no longer in the VM");
        };
    }
}
