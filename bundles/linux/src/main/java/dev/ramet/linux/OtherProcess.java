package dev.ramet.linux;

import java.io.IOException;

/** A process that this one may trace. Once it has ended, nothing reaches another that has got its id. */
public final class OtherProcess implements AutoCloseable {
    private static final int SIGCONT = 18;
    private static final int SIGSTOP = 19;

    private final Libc.Descriptor pidfd;

    public OtherProcess(long pid) throws IOException {
        pidfd = new Libc.Descriptor(Libc.call(Calls.PIDFD_OPEN, pid, 0));
    }

    public void stop() throws IOException {
        Libc.call(Calls.PIDFD_SEND_SIGNAL, pidfd.number(), SIGSTOP, 0, 0);
    }

    public void resume() throws IOException {
        Libc.call(Calls.PIDFD_SEND_SIGNAL, pidfd.number(), SIGCONT, 0, 0);
    }

    /** A copy of one of its descriptors. */
    public Passable descriptor(int number) throws IOException {
        return new Passable(new Libc.Descriptor(Libc.call(Calls.PIDFD_GETFD, pidfd.number(), number, 0)));
    }

    @Override
    public void close() {
        pidfd.close();
    }
}
