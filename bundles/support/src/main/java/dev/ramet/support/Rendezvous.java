package dev.ramet.support;

import dev.ramet.api.RametException;
import java.util.concurrent.CountDownLatch;

/** Lets a number of threads wait until all have arrived. One that fails before it does must interrupt the others. */
public final class Rendezvous {
    private final CountDownLatch missing;

    public Rendezvous(int parties) {
        missing = new CountDownLatch(parties);
    }

    public void arriveAndWait() {
        missing.countDown();
        try {
            missing.await();
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        }
    }
}
