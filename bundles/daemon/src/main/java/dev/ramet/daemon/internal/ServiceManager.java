package dev.ramet.daemon.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.linux.UnixSockets;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.file.Path;

/** Tells systemd that the daemon is ready, if systemd started it. */
final class ServiceManager {
    private static final Logger LOG = System.getLogger(ServiceManager.class.getName());

    private ServiceManager() {}

    static void announceReady() {
        String socket = System.getenv("NOTIFY_SOCKET");
        try {
            if (socket != null) {
                UnixSockets.send(Path.of(socket), "READY=1".getBytes(UTF_8));
            }
        } catch (IOException e) {
            LOG.log(Level.WARNING, "cannot tell the service manager that the daemon is ready: " + e.getMessage());
        }
    }
}
