package dev.ramet.api.vm;

import dev.ramet.api.RametException;
import org.osgi.annotation.versioning.ProviderType;

/** A running command. The command waits while its output is not read. Input may come from another thread. */
@ProviderType
public interface Attachment extends OutputReader {
    /** For {@link Vm#reattach}. */
    String token();

    /** The command's number among the processes of its VM; zero if that is not known. */
    default int pid() {
        return 0;
    }

    /** Sends input that starts at this offset in the stream, and blocks until the command has taken it or ended. */
    void write(long offset, byte[] bytes);

    void closeInput();

    void resize(TerminalSize size);

    void signal(int signal);

    /** After the end of the output. Throws {@link StartFailure}, or {@link RametException} if the VM went away. */
    int exitStatus();

    /** Lets go without ending the command, which waits a while to be reattached. */
    void release();
}
