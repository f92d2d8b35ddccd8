package dev.ramet.oci;

import dev.ramet.oci.tar.Slice;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/** A range of a file: all of a file in a layout, or a member of an archive. */
public record Blob(Path file, long offset, long size) {
    static Blob whole(Path file) throws IOException {
        return new Blob(file, 0, Files.size(file));
    }

    public InputStream open() throws IOException {
        FileChannel channel = FileChannel.open(file);
        try {
            return new Slice(Channels.newInputStream(channel.position(offset)), size);
        } catch (IOException e) {
            channel.close();
            throw e;
        }
    }
}
