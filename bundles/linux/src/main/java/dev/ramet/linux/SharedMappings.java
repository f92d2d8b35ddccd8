package dev.ramet.linux;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ramet.support.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;

/** Finds the files that can change without a trace in their times: those that a process writes through a mapping. */
public final class SharedMappings {
    private SharedMappings() {}

    /** Of the processes that this one may look at. Devices are left out, since {@code stat} numbers some otherwise. */
    public static Set<Long> writableInodes() throws IOException {
        Set<Long> inodes = new HashSet<>();
        for (Path process : Folders.list(Path.of("/proc"))) {
            if (!Character.isDigit(String.valueOf(process.getFileName()).charAt(0))) {
                continue;
            }
            try {
                for (String line : Files.readAllLines(process.resolve("maps"), ISO_8859_1)) {
                    int permissions = line.indexOf(' ') + 1;
                    if (line.startsWith("w", permissions + 1) && line.startsWith("s", permissions + 3)) {
                        inodes.add(Long.parseUnsignedLong(line.split(" ", 6)[4]));
                    }
                }
            } catch (IOException e) {
                // It has ended, or is another user's.
            }
        }
        return inodes;
    }
}
