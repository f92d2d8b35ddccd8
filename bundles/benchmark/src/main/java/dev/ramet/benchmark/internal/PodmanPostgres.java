package dev.ramet.benchmark.internal;

import dev.ramet.api.RametException;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.channels.SocketChannel;
import java.time.Duration;

/** PostgreSQL in a container of Podman's, on the host's loopback, which is its quickest network. */
final class PodmanPostgres implements AutoCloseable {
    final Podman podman;
    final String image;
    final String name;
    private final Rig rig;
    private final InetSocketAddress address = freeAddress();

    /** It is left stopped, with the benchmark's table. Starting one container again keeps initdb out of the times. */
    PodmanPostgres(Rig rig, String reference) {
        this.rig = rig;
        podman = new Podman(rig);
        try (Undo undo = new Undo()) {
            undo.add(podman);
            image = podman.pull(rig.anywhere(reference));
            name = podman.container("postgres");
            podman.run(
                    "create",
                    "--name",
                    name,
                    "--network",
                    "host",
                    "-e",
                    PostgresBench.TRUST,
                    image,
                    "postgres",
                    "-k",
                    "/tmp",
                    "-h",
                    PublishedPort.LOOPBACK,
                    "-p",
                    "" + port());
            start(PostgresBench.CREATE + "; " + PostgresBench.QUERY);
            podman.run("stop", name);
            undo.keep();
        }
    }

    int port() {
        return address.getPort();
    }

    /** From {@code podman start} to the first query's answer. */
    Samples timeStarts(int runs) {
        Samples starts = new Samples();
        for (int run = 0; run < runs; run++) {
            Rig.rest(Duration.ofMillis(200));
            starts.time(() -> start(PostgresBench.QUERY));
            podman.run("stop", name);
        }
        return starts;
    }

    /** The client's own time, which is part of every start's. */
    Samples timeQueries(int runs) {
        Samples queries = new Samples();
        start(PostgresBench.QUERY);
        for (int run = 0; run < runs; run++) {
            Rig.rest(Duration.ofMillis(200));
            queries.time(() -> PostgresBench.requireRow(
                    PostgresBench.query(rig, PublishedPort.LOOPBACK, port(), PostgresBench.QUERY)));
        }
        podman.run("stop", name);
        return queries;
    }

    void start(String sql) {
        podman.run("start", name);
        PostgresBench.requireRow(Rig.retry(
                () -> {
                    requireListening();
                    return PostgresBench.query(rig, PublishedPort.LOOPBACK, port(), sql);
                },
                () -> true,
                Duration.ofMillis(1)));
    }

    @Override
    public void close() {
        podman.close();
    }

    private static InetSocketAddress freeAddress() {
        try (ServerSocket socket = new ServerSocket(0)) {
            return new InetSocketAddress(InetAddress.ofLiteral(PublishedPort.LOOPBACK), socket.getLocalPort());
        } catch (IOException e) {
            throw RametException.cannot("find a free port", e);
        }
    }

    /** Far cheaper than a psql that fails. */
    private void requireListening() {
        try {
            SocketChannel.open(address).close();
        } catch (IOException e) {
            throw RametException.cannot("reach Podman's PostgreSQL", e);
        }
    }
}
