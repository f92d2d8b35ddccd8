package dev.ramet.core.internal.link;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.RametException;
import dev.ramet.api.volume.ShareLink;
import dev.ramet.support.RawText;
import dev.ramet.support.Struct;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The connection to one agent. When the stream breaks it connects again, repeats the unanswered requests, and has each
 * channel carry on from its offsets.
 */
public final class GuestLink implements AutoCloseable {
    /** The agent drops a larger frame without an answer. */
    private static final int MAX_REQUEST_BYTES = 4 * 1024 * 1024 - Frame.HEADER_BYTES;

    private static final int VERSION = 1;
    private static final Duration SHORTEST_PAUSE = Duration.ofMillis(1);
    private static final Duration LONGEST_PAUSE = Duration.ofMillis(100);
    private static final Logger LOG = System.getLogger(GuestLink.class.getName());

    /** Opens the byte stream. */
    public interface Connector {
        ByteChannel open() throws IOException;
    }

    /** An answer. What follows its fields is for {@link Phases}. */
    record Reply(int value, ByteBuffer rest) {}

    private record Request(Frame frame, CompletableFuture<Reply> reply) {}

    private final long session = ThreadLocalRandom.current().nextLong();
    private final SortedMap<Long, Request> requests = new TreeMap<>();
    private final Map<Long, GuestChannel> channels = new ConcurrentHashMap<>();
    private final CompletableFuture<Set<Long>> welcome = new CompletableFuture<>();
    private final Map<Long, ShareLink.Listener> shares = new ConcurrentHashMap<>();
    private final CompletableFuture<Void> ended = new CompletableFuture<>();

    /** Channels that the agent may keep though nobody is attached: an earlier daemon's, and those that were released. */
    private final Set<Long> spared = new HashSet<>(Set.of(GuestChannel.MAIN));

    private final Thread reader;
    private volatile @Nullable ClientMarks marks;
    private boolean cutShort;
    private @Nullable Outbox outbox;
    private long lastRequest;
    private volatile boolean greeted;
    private volatile boolean closed;

    public GuestLink(Connector connector) {
        reader = Thread.ofVirtual().name("link reader").unstarted(() -> stayConnected(connector));
        reader.start();
    }

    /** Waits for the agent's first answer, and returns the channels that it had then. */
    public Set<Long> awaitWelcome(Duration timeout) {
        return await(welcome, timeout);
    }

    public synchronized boolean isConnected() {
        return outbox != null;
    }

    Reply request(FrameType type, Struct fields, Duration timeout) {
        if (fields.size() > MAX_REQUEST_BYTES) {
            throw RametException.invalid("the request is larger than the 4 MiB that a guest takes");
        }
        Request request;
        synchronized (this) {
            requireOpen();
            request = new Request(new Frame(type, ++lastRequest, fields), new CompletableFuture<>());
            requests.put(lastRequest, request);
            send(request.frame());
        }
        try {
            return await(request.reply(), timeout);
        } finally {
            synchronized (this) {
                requests.remove(request.frame().id());
            }
        }
    }

    /** Channels lock the link, so that nothing they send can overtake what a new connection repeats. */
    synchronized void add(GuestChannel channel) {
        requireOpen();
        GuestChannel replaced = channels.put(channel.id(), channel);
        if (replaced != null) {
            replaced.fail("another client took over the command");
        }
        channel.synchronise();
    }

    void listen(long share, ShareLink.Listener listener) {
        shares.put(share, listener);
        if (greeted) {
            listener.connected();
        }
    }

    /** It runs before {@link #close} returns, or at once. */
    @SuppressWarnings("FutureReturnValueIgnored")
    public void whenClosed(Runnable action) {
        ended.thenRun(action);
    }

    void remove(GuestChannel channel) {
        channels.remove(channel.id(), channel);
    }

    synchronized void spare(long channel) {
        spared.add(channel);
    }

    /** From now on, each command whose client can come back is marked there. */
    public void keepMarksIn(ClientMarks kept) {
        kept.begin();
        marks = kept;
    }

    Optional<ClientMarks> marks() {
        return Optional.ofNullable(marks);
    }

    synchronized void noteCutShort() {
        cutShort = true;
    }

    /**
     * Ends the commands in the container whose clients cannot come back. Returns whether this link has ever ended a
     * running command, in which case the agent may not have heard of it yet.
     */
    public synchronized boolean closeUnresumable() {
        channels().stream()
                .filter(channel -> channel.id() < 0 && !channel.isResumable())
                .forEach(GuestChannel::close);
        return cutShort;
    }

    List<GuestChannel> channels() {
        return List.copyOf(channels.values());
    }

    /** While there is no connection the frame is dropped: what matters is repeated on the next one. */
    synchronized void send(Frame frame) {
        if (outbox != null) {
            outbox.send(frame);
        }
    }

    @Override
    public void close() {
        failAll();
        synchronized (ended) {
            ended.complete(null);
        }
    }

    private synchronized void failAll() {
        closed = true;
        reader.interrupt();
        welcome.completeExceptionally(gone());
        requests.values().forEach(request -> request.reply().completeExceptionally(gone()));
        channels.values().forEach(channel -> channel.fail("the VM ended before the command reported its exit status"));
    }

    /** Reads what the stream still holds, once its VMM has gone, and then closes. */
    public void closeWhenDrained(Duration limit) {
        closed = true;
        try {
            reader.join(limit);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        close();
    }

    private void stayConnected(Connector connector) {
        long pause = 0;
        while (!closed) {
            try (ByteChannel connection = connector.open();
                    Outbox fresh = new Outbox(connection, this::isAnswerDue)) {
                serve(new FrameReader(connection), greet(fresh));
            } catch (IOException | RametException | BufferUnderflowException e) {
                LOG.log(Level.DEBUG, "the link broke", e);
            }
            synchronized (this) {
                outbox = null;
            }
            // A snapshot breaks a vsock link while the workload is frozen, so the first tries come quickly.
            pause = Math.clamp(greeted ? 0 : pause + pause / 4, SHORTEST_PAUSE.toNanos(), LONGEST_PAUSE.toNanos());
            greeted = false;
            if (!closed) {
                LockSupport.parkNanos(pause);
            }
        }
    }

    private synchronized boolean isAnswerDue() {
        return !greeted || !requests.isEmpty();
    }

    private synchronized long greet(Outbox fresh) {
        outbox = fresh;
        long nonce = ThreadLocalRandom.current().nextLong();
        send(new Frame(FrameType.HELLO, nonce, new Struct().u64(session).u32(VERSION)));
        requests.values().forEach(request -> send(request.frame()));
        channels.values().forEach(GuestChannel::synchronise);
        return nonce;
    }

    private void serve(FrameReader frames, long nonce) throws IOException {
        // What comes before the answer to this greeting was meant for an earlier connection.
        Frame frame = frames.next();
        while (frame.type() != FrameType.WELCOME || frame.id() != nonce) {
            frame = frames.next();
        }
        int version = frame.payload().getInt();
        if (version != VERSION) {
            welcome.completeExceptionally(
                    RametException.unsupported("the VM's agent speaks link version " + version + "; upgrade Ramet"));
        }
        Set<Long> existing = new HashSet<>();
        while (frame.payload().hasRemaining()) {
            existing.add(frame.payload().getLong());
        }
        frames.expectBlocks();
        greeted = true;
        repeatCloses(existing);
        welcome.complete(existing);
        shares.values().forEach(ShareLink.Listener::connected);
        while (true) {
            frame = frames.next();
            if (frame.type() == FrameType.SHARE_REQUEST) {
                deliver(frame);
            } else {
                dispatch(frame);
            }
        }
    }

    /** A close that was sent as the stream broke, or while it was down, has not arrived. */
    private synchronized void repeatCloses(Set<Long> existing) {
        if (!welcome.isDone()) {
            spared.addAll(existing);
        }
        existing.stream()
                .filter(id -> !spared.contains(id) && !channels.containsKey(id))
                .forEach(id -> send(new Frame(FrameType.CLOSE, id, new Struct())));
    }

    /** Outside the lock, since a share that is behind holds the reader up. */
    private void deliver(Frame frame) {
        ShareLink.Listener listener = shares.get(frame.id());
        if (listener != null) {
            byte[] bytes = new byte[frame.payload().remaining()];
            frame.payload().get(bytes);
            listener.request(bytes);
        }
    }

    private synchronized void dispatch(Frame frame) {
        if (frame.type() != FrameType.REPLY) {
            GuestChannel channel = channels.get(frame.id());
            if (channel != null) {
                channel.receive(frame);
            }
            return;
        }
        Request request = requests.get(frame.id());
        boolean failed = frame.payload().get() != 0;
        int value = frame.payload().getInt();
        String message = RawText.tame(RawText.readTerminated(frame.payload()));
        if (request != null && failed) {
            request.reply().completeExceptionally(new RametException("in the guest: " + message));
        } else if (request != null) {
            request.reply().complete(new Reply(value, frame.payload()));
        }
    }

    private void requireOpen() {
        if (closed) {
            throw gone();
        }
    }

    private static RametException gone() {
        return RametException.conflict("the VM has ended");
    }

    private static <T> T await(CompletableFuture<T> answer, Duration timeout) {
        try {
            return answer.get(timeout.toMillis(), TimeUnit.MILLISECONDS);
        } catch (TimeoutException e) {
            throw new RametException("the guest did not answer within " + timeout.toSeconds() + " s", e);
        } catch (ExecutionException e) {
            Throwable refusal = requireNonNull(e.getCause());
            throw new RametException(String.valueOf(refusal.getMessage()), refusal);
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        }
    }
}
