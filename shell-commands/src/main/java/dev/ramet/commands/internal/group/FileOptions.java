package dev.ramet.commands.internal.group;

import dev.ramet.api.RametException;
import dev.ramet.commands.internal.Invocation;
import dev.ramet.compose.ComposeFile;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that name a Compose file. */
final class FileOptions {
    @Option(
            names = {"-f", "--file"},
            paramLabel = "FILE",
            description = "The Compose file (default: compose.yaml).")
    private List<String> files = new ArrayList<>();

    @Option(
            names = "--project-directory",
            paramLabel = "DIR",
            description = "Where relative paths start (default: the file's folder).")
    private @Nullable String directory;

    ComposeFile read(Invocation invocation) {
        if (files.size() > 1) {
            throw new RametException("give one -f; several files are not merged");
        }
        return new ComposeFile(
                files.isEmpty()
                        ? ComposeFile.findIn(invocation.client().directory())
                        : invocation.resolve(files.getFirst()),
                directory == null ? null : invocation.resolve(directory),
                invocation.caller());
    }
}
