package dev.ramet.core.internal.snapshot;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.Term;
import dev.ramet.support.StoredFormat;
import dev.ramet.support.Terms;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;

/** Removes each snapshot that has a term once that is over. */
final class SnapshotTerms implements AutoCloseable {
    private static final Logger LOG = System.getLogger(SnapshotTerms.class.getName());
    private static final StoredFormat<Term> FORMAT = StoredFormat.first("snapshot's term", Term.class);
    private static final String FILE = "term.json";

    private final SnapshotStore store;
    private final Consumer<String> remover;
    private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();

    SnapshotTerms(SnapshotStore store, Consumer<String> remover) {
        this.store = store;
        this.remover = remover;
    }

    /** Into the draft, so that no crash leaves the snapshot without its term. */
    static void write(Term term, Path draft) {
        if (term.isLimited()) {
            FORMAT.writeVolatile(draft.resolve(FILE), term);
        }
    }

    void watch(Manifest manifest) {
        Path file = store.notesOf(manifest).resolveSibling(FILE);
        if (Files.exists(file)) {
            threads.execute(() -> removeAtEnd(manifest, file));
        }
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }

    private void removeAtEnd(Manifest manifest, Path file) {
        try {
            Terms.enforce(FORMAT.read(file), () -> store.holds(manifest), () -> remover.accept(manifest.name()));
        } catch (RametException e) {
            LOG.log(store.holds(manifest) ? Level.WARNING : Level.DEBUG, e.getMessage());
        }
    }
}
