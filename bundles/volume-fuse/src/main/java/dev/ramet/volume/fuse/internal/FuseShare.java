package dev.ramet.volume.fuse.internal;

import dev.ramet.api.volume.Share;
import dev.ramet.api.volume.ShareLink;
import dev.ramet.api.volume.ShareSite;
import dev.ramet.support.Timeouts;
import dev.ramet.support.Uninterruptible;
import dev.ramet.volume.fuse.internal.view.WriteTrails;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/** A share's thread. Its calls block in the kernel, so it is a platform thread. */
final class FuseShare implements Share, ShareLink.Listener {
    private static final Logger LOG = System.getLogger(FuseShare.class.getName());
    /** The agent keeps 16 requests in flight. A guest that sends more has its link held up. */
    private static final int MAX_WAITING = 24;

    private static final Duration LOCK_RETRY = Duration.ofMillis(10);

    private final Server server;
    private final ReentrantLock turn = new ReentrantLock(true);
    private final Thread thread;
    private final BlockingQueue<byte[]> requests = new LinkedBlockingQueue<>(MAX_WAITING);
    private final AtomicBoolean newlyConnected = new AtomicBoolean();
    private volatile boolean closed;

    /** The server, which serves no request until the same thread closes this. */
    record Hold(Server server, ReentrantLock turn) implements AutoCloseable {
        @Override
        public void close() {
            turn.unlock();
        }
    }

    private FuseShare(Server server) {
        this.server = server;
        thread = Thread.ofPlatform().daemon().name("share").unstarted(this::serve);
    }

    static FuseShare start(ShareSite site, Server server) {
        FuseShare share = new FuseShare(server);
        server.onHostChange(share::wake);
        share.thread.start();
        site.link().listen(share);
        return share;
    }

    @Override
    public InGuest inGuest() {
        return new InGuest("", "", "", server.isFile());
    }

    @Override
    public boolean isChangedOnlyByGuest() {
        try (Hold hold = hold()) {
            return hold.server().isChangedOnlyByGuest();
        } catch (IOException e) {
            return false;
        }
    }

    @Override
    public void connected() {
        newlyConnected.set(true);
        wake();
    }

    @Override
    public void request(byte[] bytes) {
        try {
            while (!closed && !requests.offer(bytes, 1, TimeUnit.SECONDS)) {
                wake();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        wake();
    }

    @Override
    public void save(Path target) throws IOException {
        // A capture is the only caller that holds the server already.
        boolean captured = turn.isHeldByCurrentThread();
        try (Hold hold = hold()) {
            hold.server().save(target, captured);
        }
    }

    Hold hold() throws IOException {
        turn.lock();
        if (closed) {
            turn.unlock();
            throw new IOException("a shared folder is no longer being served");
        }
        return new Hold(server, turn);
    }

    AutoCloseable followWrites(WriteTrails trails) {
        return server.followWrites(trails);
    }

    @Override
    public void close() {
        closed = true;
        wake();
        Uninterruptible.run(() -> {
            try {
                if (!thread.join(Timeouts.seconds(30))) {
                    LOG.log(Level.WARNING, "a share's file system does not answer; its thread will end when it does");
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        });
    }

    private void wake() {
        LockSupport.unpark(thread);
    }

    private void serve() {
        try {
            while (!closed) {
                if (step()) {
                    continue;
                }
                if (server.hasWaitingLocks()) {
                    LockSupport.parkNanos(LOCK_RETRY.toNanos());
                } else {
                    LockSupport.park();
                }
            }
        } finally {
            closed = true;
            requests.clear();
            turn.lock();
            try {
                server.close();
            } finally {
                turn.unlock();
            }
        }
    }

    /** A lock that had to be waited for may have used up a wake-up, so everything is looked at again last. */
    private boolean step() {
        byte[] request = requests.poll();
        turn.lock();
        try {
            if (newlyConnected.getAndSet(false)) {
                server.attach();
            }
            if (request != null) {
                server.handle(request);
            }
            server.catchUp();
        } finally {
            turn.unlock();
        }
        return request != null || !requests.isEmpty() || newlyConnected.get() || server.hasNews() || closed;
    }
}
