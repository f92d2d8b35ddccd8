package dev.ramet.core.internal.vm;

import dev.ramet.api.RametException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A VM's background work, which ends when the daemon lets go of the VM. */
final class Chores {
    private static final Logger LOG = System.getLogger(Chores.class.getName());

    private final String name;
    private final Set<Thread> threads = ConcurrentHashMap.newKeySet();

    Chores(String vm) {
        name = "a chore of " + vm;
    }

    void start(Runnable chore) {
        Thread thread = Thread.ofVirtual().name(name).unstarted(() -> {
            try {
                chore.run();
            } catch (RametException e) {
                LOG.log(Level.DEBUG, name + " ended early", e);
            } finally {
                threads.remove(Thread.currentThread());
            }
        });
        threads.add(thread);
        thread.start();
    }

    void cancel() {
        threads.forEach(Thread::interrupt);
    }
}
