package dev.ramet.image.store.internal.merge;

import dev.ramet.oci.Subprocess;
import dev.ramet.support.Folders;
import dev.ramet.support.HostTool;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;

/** Turns a tar stream into a squashfs file, with {@code sqfstar}: unlike {@code tar2sqfs}, it can leave data uncompressed. */
final class Squashfs {
    static final HostTool TOOL = new HostTool("sqfstar", "squashfs-tools");

    private static final int BUFFER_BYTES = 64 * 1024;
    private static final Duration TIME_TO_COMPLAIN = Duration.ofMillis(200);

    interface Content {
        void writeTo(OutputStream tar) throws IOException;
    }

    private Squashfs() {}

    /** The stream must hold the whole tree under {@link RootFolder#NAME}. */
    static void create(Path file, Content content) throws IOException {
        ProcessBuilder command =
                TOOL.command("-quiet", "-no-progress", "-exit-on-error", "-mem", "64M", "-processors", "1");
        // Guests often run on an emulated processor. They should not decompress, nor read one file to get at another.
        Collections.addAll(command.command(), "-noI", "-noD", "-noF", "-noX", "-no-fragments");
        Collections.addAll(
                command.command(), "-mkfs-time", "0", file.toAbsolutePath().toString());
        // SOURCE_DATE_EPOCH, for one, would change the times.
        command.environment().clear();
        try (Subprocess tool = Subprocess.start(command)) {
            try {
                OutputStream tar = new BufferedOutputStream(tool.input(), BUFFER_BYTES);
                content.writeTo(tar);
                tar.close();
            } catch (IOException e) {
                // If the tool gave up, as on a full disk, its reason is better than "broken pipe".
                if (tool.endsWithin(TIME_TO_COMPLAIN)) {
                    tool.finish();
                }
                throw e;
            }
            tool.finish();
        }
        RootFolder.promote(file);
        Folders.makeReadOnly(file);
    }
}
