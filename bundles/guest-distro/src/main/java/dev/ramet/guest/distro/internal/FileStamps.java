package dev.ramet.guest.distro.internal;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.StringJoiner;
import java.util.TreeMap;

/** Tells cheaply whether files have changed. */
final class FileStamps {
    private FileStamps() {}

    /** Text that differs once any of the files is written, replaced, made or deleted. */
    static String of(List<Path> files) throws IOException {
        StringJoiner stamps = new StringJoiner("\n");
        for (Path file : files) {
            // Unlike the modification time, the change time cannot be preserved by a copy or fixed by a build.
            stamps.add(
                    Files.exists(file)
                            ? file + " " + new TreeMap<>(Files.readAttributes(file, "unix:ino,size,ctime"))
                            : file + " absent");
        }
        return stamps.toString();
    }
}
