package dev.ramet.core.internal.lifecycle;

import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.vm.OutputReader;
import dev.ramet.api.vm.Vm;
import dev.ramet.support.OutputTail;
import dev.ramet.support.Undo;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Runs a VM that nobody else can see to its end. */
final class OneShotVm {
    private OneShotVm() {}

    /** Throws unless it exits with 0 in time. It is removed either way. */
    static void run(Vm vm, Duration limit, Progress progress) {
        try (Undo afterwards = new Undo()) {
            afterwards.add(() -> vm.forceRemove(Duration.ZERO, true));
            try (OutputReader log = vm.logs(false);
                    ExecutorService thread = Executors.newVirtualThreadPerTaskExecutor()) {
                Future<Integer> exit = thread.submit(() -> {
                    vm.start(progress);
                    return vm.awaitExit();
                });
                int status = await(exit, limit);
                if (status != 0) {
                    throw new RametException("it exited with status " + status + OutputTail.of(log));
                }
            }
        }
    }

    private static int await(Future<Integer> exit, Duration limit) {
        try {
            return exit.get(limit.toMillis(), TimeUnit.MILLISECONDS);
        } catch (TimeoutException e) {
            throw new RametException("it did not end within " + limit.toSeconds() + " s", e);
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException failure ? failure : new IllegalStateException(e);
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        } finally {
            exit.cancel(true);
        }
    }
}
