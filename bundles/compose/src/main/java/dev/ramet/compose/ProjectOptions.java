package dev.ramet.compose;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the user said about a project: Compose's {@code -f}, {@code --project-directory}, {@code --env-file} and {@code -p}.
 * What is empty or null is found as Compose finds it. Paths start from the caller's folder.
 */
public record ProjectOptions(
        List<Path> files,
        @Nullable Path directory,
        List<Path> envFiles,
        @Nullable String name) {
    public ProjectOptions {
        files = List.copyOf(files);
        envFiles = List.copyOf(envFiles);
    }
}
