package dev.ramet.commands.internal.pod;

import dev.ramet.api.RametException;
import dev.ramet.commands.internal.verb.ImportFlags;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.support.Undo;
import dev.ramet.support.service.Kubernetes;
import dev.ramet.support.service.PodSnapshots;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** How a pod gets its snapshot. */
final class FetchOptions {
    @Option(
            names = "--cache",
            paramLabel = "DIR",
            description = "The folder that this node's pods share (default: /cache, if it exists).")
    private @Nullable String cache;

    @Mixin
    private ImportFlags keys = new ImportFlags();

    PodSnapshots.Fetched fetch(String reference, Undo afterwards, Invocation invocation) {
        Path folder = invocation.resolve(cache == null ? Kubernetes.CACHE_FOLDER : cache);
        if (cache != null && !Files.isDirectory(folder)) {
            throw RametException.invalid("the cache " + folder + " is no folder");
        }
        return invocation
                .services()
                .podSnapshots()
                .fetch(
                        reference,
                        Files.isDirectory(folder) ? folder : null,
                        keys.toOptions(invocation),
                        afterwards,
                        invocation.caller());
    }
}
