package dev.ramet.simulation.internal.cluster;

import dev.ramet.api.Caller;
import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.support.Folders;
import dev.ramet.support.Undo;
import dev.ramet.support.service.Artifacts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Carries orders and results through a registry.
 *
 * @param scratch a folder of the home
 */
public record Parcels(Artifacts registry, Path scratch, Caller caller) {
    private static final String RESULTS_TYPE = "application/vnd.ramet.results.v1+zip";
    private static final long MAX_RESULTS_BYTES = 4L << 30;

    private interface Work<T> {
        T in(Path folder) throws IOException;
    }

    /** Transfers report no progress, since thousands of them would drown the sweep's own. */
    public Parcels {
        caller = new Caller(caller.directory(), caller.environment(), Progress.SILENT);
    }

    public Path newFolder(Undo cleanUp) {
        try {
            return Folders.temporary(scratch, "", cleanUp);
        } catch (IOException e) {
            throw RametException.cannot("write to " + scratch, e);
        }
    }

    public void pushOrder(Order order, Path project, String reference) {
        with("push " + reference, folder -> push(order.pack(project, folder), Order.MEDIA_TYPE, reference));
    }

    public Order pullOrder(String reference, Path target) {
        return with(
                "pull " + reference,
                folder -> Order.unpack(registry.pull(reference, Order.MEDIA_TYPE, folder, caller), target));
    }

    /** Sends the files in and below a folder, in place of what the reference had. */
    public void pushResults(Path results, String reference) {
        with("push " + reference, folder -> {
            Map<String, Path> files = new TreeMap<>();
            Folders.walk(results).stream()
                    .filter(Files::isRegularFile)
                    .forEach(file -> files.put(results.relativize(file).toString(), file));
            return push(Zips.write(files, folder.resolve("archive")), RESULTS_TYPE, reference);
        });
    }

    public void pullResults(String reference, Path target) {
        with("pull " + reference, folder -> {
            Zips.extract(registry.pull(reference, RESULTS_TYPE, folder, caller), target, MAX_RESULTS_BYTES);
            return target;
        });
    }

    public Optional<String> pinned(String reference) {
        return registry.find(reference, caller).map(Artifacts.Artifact::pinned);
    }

    public void delete(String reference) {
        registry.delete(reference, caller);
    }

    private String push(Path archive, String type, String reference) {
        registry.push(archive, type, reference, caller);
        return reference;
    }

    private <T> T with(String action, Work<T> work) {
        try (Undo cleanUp = new Undo()) {
            return work.in(newFolder(cleanUp));
        } catch (IOException e) {
            throw RametException.cannot(action, e);
        }
    }
}
