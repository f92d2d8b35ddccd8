package dev.ramet.core.internal.envelope;

import dev.ramet.support.RawText;
import dev.ramet.support.TextFiles;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;

/**
 * A user's file of keys. age and ssh-keygen refuse much of what editors save, so they are given a tidy copy in memory.
 *
 * @param lines stripped, with comments made blank, so that each keeps its number
 */
record KeyFile(Path name, List<String> lines) {
    private static final int MAX_BYTES = 1 << 20;

    /** It is read once, and so may be a pipe. */
    static KeyFile read(Path file) {
        return new KeyFile(
                file,
                TextFiles.read(file, MAX_BYTES)
                        .lines()
                        // Files that were joined have a byte order mark each.
                        .map(line -> line.replace("\uFEFF", "").strip())
                        .map(line -> line.startsWith("#") ? "" : line)
                        .toList());
    }

    /** Its first line that says something, or else an empty one. */
    String first() {
        return lines.stream().filter(line -> !line.isEmpty()).findFirst().orElse("");
    }

    boolean isPem() {
        return first().startsWith("-----BEGIN ");
    }

    Path copy(Undo cleanUp) throws IOException {
        boolean isPem = isPem();
        String text = lines.stream()
                .filter(line -> !isPem || !line.isEmpty())
                .map(line -> line + "\n")
                .collect(Collectors.joining());
        return Child.newFile(RawText.encode(text), cleanUp);
    }
}
