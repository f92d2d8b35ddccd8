package dev.ramet.api.vm;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** The parts of a copy between a tar stream and a container. */
public final class Copy {
    private Copy() {}

    /** Where the members go, and whose they become. */
    public enum Mode {
        /** The one top member becomes the path, unless that is a folder. The container's user owns all. */
        AS_PATH,
        /** All go into the path, and the container's user owns them. */
        INTO,
        /** All go into the path, with the owners that the stream gives. */
        INTO_WITH_OWNERS
    }

    /** Writes a POSIX tar stream, with no name that leads upwards. */
    public interface Writer {
        void write(OutputStream tar) throws IOException;
    }

    /** Reads a tar stream that the guest wrote, and so cannot be trusted. It may stop early. */
    public interface Reader {
        void read(InputStream tar) throws IOException;
    }
}
