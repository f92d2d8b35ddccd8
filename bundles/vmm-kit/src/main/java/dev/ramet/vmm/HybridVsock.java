package dev.ramet.vmm;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.ramet.api.hypervisor.Vmm;
import dev.ramet.linux.UnixSockets;
import dev.ramet.support.Deadline;
import dev.ramet.support.Timeouts;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.ProtocolException;
import java.nio.channels.ByteChannel;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;

/** The guest link over vsock, whose host end is a Unix socket with a one-line handshake. */
public final class HybridVsock {
    /** The socket's name, as the VMM is told it. */
    public static final String PATH = Vmm.OWN_FOLDER + "/vsock.sock";

    /** Equal ids in different VMs never meet. */
    public static final int GUEST_ID = 3;

    private static final int AGENT_PORT = 1024;
    private static final int MAX_REPLY_BYTES = 32;

    /** Has the agent listen there, and not on a serial port. */
    public static final String KERNEL_ARGUMENT = "ramet_vsock=" + AGENT_PORT;

    private HybridVsock() {}

    /** A guest that is paused, booting or resetting its transport may never answer, so the caller has to try again. */
    public static ByteChannel connect(Path folder) throws IOException {
        SocketChannel socket = UnixSockets.connect(folder.resolve(PATH));
        try (Deadline _ = new Deadline(Timeouts.seconds(1), socket)) {
            socket.write(US_ASCII.encode("CONNECT " + AGENT_PORT + "\n"));
            if (!readLine(socket).startsWith("OK ")) {
                throw new ProtocolException("the VMM refused the link");
            }
            return socket;
        } catch (IOException e) {
            socket.close();
            throw e;
        }
    }

    /** Byte by byte, since the guest's own may follow at once. */
    private static String readLine(SocketChannel socket) throws IOException {
        InputStream in = Channels.newInputStream(socket);
        StringBuilder line = new StringBuilder();
        for (int next = in.read(); next != '\n'; next = in.read()) {
            if (next < 0 || line.append((char) next).length() > MAX_REPLY_BYTES) {
                throw new EOFException("the agent is not listening");
            }
        }
        return line.toString();
    }
}
