package dev.ramet.core.internal.lifecycle;

import dev.ramet.api.RametException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A VM's background work, which ends when the daemon lets go of the VM. */
final class BackgroundTasks {
    private static final Logger LOG = System.getLogger(BackgroundTasks.class.getName());

    private final String name;
    private final Set<Thread> threads = ConcurrentHashMap.newKeySet();

    BackgroundTasks(String vm) {
        name = "a task of " + vm;
    }

    void start(Runnable task) {
        Thread thread = Thread.ofVirtual().name(name).unstarted(() -> {
            try {
                task.run();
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
