package dev.ramet.commands.internal.group;

import dev.ramet.api.RametException;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.compose.ComposeFile;
import dev.ramet.compose.ProjectOptions;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that name a Compose project. */
final class FileOptions {
    @Option(
            names = {"-f", "--file"},
            paramLabel = "FILE",
            description =
                    "A Compose file; several are merged (default: COMPOSE_FILE, or compose.yaml and its override file).")
    private List<String> files = new ArrayList<>();

    @Option(
            names = "--project-directory",
            paramLabel = "DIR",
            description = "Where relative paths start (default: the first file's folder).")
    private @Nullable String directory;

    @Option(names = "--env-file", paramLabel = "FILE", description = "Variables for the files, in place of .env.")
    private List<String> envFiles = new ArrayList<>();

    @Option(
            names = {"-p", "--name", "--project-name"},
            paramLabel = "GROUP",
            description = "The group's name (default: COMPOSE_PROJECT_NAME, the name key, or the folder's name).")
    private @Nullable String name;

    ComposeFile read(Invocation invocation) {
        try {
            return new ComposeFile(
                    new ProjectOptions(
                            files.stream().map(Path::of).toList(),
                            directory == null ? null : Path.of(directory),
                            envFiles.stream().map(Path::of).toList(),
                            name),
                    invocation.caller());
        } catch (InvalidPathException e) {
            throw new RametException(
                    RametException.Kind.INVALID, "\"" + e.getInput() + "\" is not a path that Ramet can open", e);
        }
    }

    /** A name that is given needs no file. */
    String groupName(Invocation invocation) {
        return name != null ? name : read(invocation).name();
    }
}
