package dev.ramet.core.internal.link;

import static java.util.stream.Collectors.toSet;

import dev.ramet.support.Folders;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;

/**
 * Tells the next daemon which of a running VM's clients died with this one. It is a folder of empty files: one for each
 * command whose client can come back, and one if the workload's input comes from a client that cannot.
 */
public final class ClientMarks {
    private static final Logger LOG = System.getLogger(ClientMarks.class.getName());
    private static final String INPUT = "input";

    private interface Change {
        void make() throws IOException;
    }

    private final Path folder;

    public ClientMarks(Path vmFolder) {
        folder = vmFolder.resolve("clients");
    }

    public void begin() {
        attempt(() -> Files.createDirectories(folder));
    }

    public void clear() {
        attempt(() -> Folders.delete(folder));
    }

    /** Ramet 0.1.0 left no marks, so any of its commands may have a client that comes back. */
    public boolean areKept() {
        return Files.isDirectory(folder);
    }

    public Set<Long> withoutReturningClient(Set<Long> channels) {
        return channels.stream().filter(id -> !Files.exists(markOf(id))).collect(toSet());
    }

    void noteReturningClient(long channel) {
        attempt(() -> Files.write(markOf(channel), new byte[0]));
    }

    void forget(long channel) {
        attempt(() -> Files.deleteIfExists(markOf(channel)));
    }

    public void tieInputToDaemon() {
        attempt(() -> Files.write(folder.resolve(INPUT), new byte[0]));
    }

    public boolean isInputTiedToDaemon() {
        return Files.exists(folder.resolve(INPUT));
    }

    private Path markOf(long channel) {
        return folder.resolve(Long.toHexString(channel));
    }

    /** A mark matters only after a crash, so a full disk must not fail the command. */
    private static void attempt(Change change) {
        try {
            change.make();
        } catch (IOException e) {
            LOG.log(Level.DEBUG, "a client is not marked", e);
        }
    }
}
