package dev.ramet.fuzz;

import dev.ramet.support.Folders;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The files of the input that is being parsed. */
public final class Scratch {
    private static final Path TOP = makeTop();

    private Scratch() {}

    /** The same folder each time, emptied. */
    public static Path folder() throws IOException {
        Path folder = TOP.resolve("work");
        Folders.delete(folder);
        return Files.createDirectory(folder);
    }

    /** It is alone in the {@link #folder}. */
    public static Path file(byte[] content) throws IOException {
        return Files.write(folder().resolve("input"), content);
    }

    /** Maven and the script choose a temporary folder under {@code target}, since libFuzzer ends its process without any clean-up. */
    private static Path makeTop() {
        try {
            return Files.createTempDirectory("scratch").toRealPath();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
