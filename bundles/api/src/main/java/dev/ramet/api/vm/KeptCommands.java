package dev.ramet.api.vm;

import java.util.List;
import org.osgi.annotation.versioning.ProviderType;

/**
 * The commands of a running container that outlive their clients. They run on through a restart of the daemon, and in the
 * clones of a snapshot, where they have the same pids. A pid that names none is refused as {@code NOT_FOUND}.
 *
 * <p>A command waits for the slowest of its readers. While it has none, it runs freely, and up to 256 KiB of the newest output of
 * each stream are held for the next.
 */
@ProviderType
public interface KeptCommands {
    /** How many may run in one VM. */
    int MAX_RUNNING = 256;

    /**
     * Returns once it has started, with a reader of all its output. Throws {@link StartFailure} if it cannot start. It has at
     * most 2,048 arguments and as many variables, which with the tag are at most 256 KiB.
     *
     * @param tag any text, which {@link #list} gives back
     */
    Reader start(ProcessSpec process, String tag);

    /** Those that are running, in the order of their pids. */
    List<KeptCommand> list();

    /**
     * Adds a reader, which gets what was held while there was none, and all that follows. A command that has ended can be attached
     * to until a reader has had its exit status, or 32 others have ended after it in the same way.
     */
    Reader attach(int pid);

    /** Blocks until the command has taken the bytes or has ended. Refused as {@code CONFLICT} if its input is closed. */
    void send(int pid, byte[] bytes);

    /** Refused as {@code CONFLICT} if it has a terminal. */
    void closeInput(int pid);

    /** Refused as {@code CONFLICT} if it has no terminal. */
    void resize(int pid, TerminalSize size);

    /** SIGKILL also ends the rest of its session or, with a terminal, of its process group. */
    void signal(int pid, int signal);

    /** Closing it leaves the command running. Another thread may do that, and {@link #next} then ends. */
    @ProviderType
    interface Reader extends OutputReader {
        /** As the container's processes see it. */
        int pid();

        /** After the end of the output. It is 128 plus the signal's number for a command that was killed. */
        int exitStatus();
    }
}
