package dev.ramet.pages.internal;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * Lets the thread that reads a clone's events go before those that replay. A copy that was checked before a removal was
 * read must also land before it, so the reader waits for copies under way. Nothing here allocates.
 */
@SuppressWarnings("ThreadPriorityCheck") // Each wait is for one short system call, and a lock would allocate.
final class RightOfWay {
    private final AtomicInteger replaying = new AtomicInteger();
    private volatile boolean demanded;

    void enterForDemand() {
        demanded = true;
        while (replaying.get() > 0) {
            Thread.yield();
        }
    }

    void leaveDemand() {
        demanded = false;
    }

    void enterForReplay() {
        while (true) {
            replaying.incrementAndGet();
            if (!demanded) {
                return;
            }
            replaying.decrementAndGet();
            while (demanded) {
                Thread.yield();
            }
        }
    }

    void leaveReplay() {
        replaying.decrementAndGet();
    }
}
