package dev.ramet.itests.clients;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.Network;
import org.testcontainers.containers.wait.strategy.Wait;
import org.testcontainers.images.builder.Transferable;
import org.testcontainers.postgresql.PostgreSQLContainer;

/** Testcontainers as its users write it. It finds Ramet by {@code DOCKER_HOST}. */
class WithTestcontainers {
    private static GenericContainer<?> busybox(String script) {
        return new GenericContainer<>("builtin/busybox:latest").withCommand("sh", "-c", script);
    }

    @Test
    void waitsForAPortAndCopiesAndExecutes() throws IOException, InterruptedException {
        try (GenericContainer<?> box = busybox("cp /early/file /tmp/seen; httpd -f")
                .withCopyToContainer(Transferable.of("before the start"), "/early/file")
                .withExposedPorts(80)) {
            box.start();
            box.copyFileToContainer(Transferable.of("after it"), "/tmp/late");
            var result = box.execInContainer("sh", "-c", "cat /tmp/late; echo oh >&2; exit 3");
            assertEquals(
                    List.of("after it", "oh\n", 3),
                    List.of(result.getStdout(), result.getStderr(), result.getExitCode()));
            assertEquals(
                    "before the start",
                    box.copyFileFromContainer("/tmp/seen", in -> new String(in.readAllBytes(), UTF_8)));
        }
    }

    /** Neither the containers nor their network are closed: that is left to the end of the JVM. */
    @Test
    void waitsForHttpAndForALogLine() {
        Network network = Network.newNetwork();
        busybox("sleep 1; echo hello > /tmp/index.html; httpd -f -h /tmp")
                .withNetwork(network)
                .withNetworkAliases("server")
                .withExposedPorts(80)
                .waitingFor(Wait.forHttp("/").forResponsePredicate("hello"::equals))
                .start();
        GenericContainer<?> client = busybox("echo got $(wget -qO- http://server); sleep 999")
                .withNetwork(network)
                .waitingFor(Wait.forLogMessage("got.*\\n", 1));
        client.start();
        assertEquals("got hello\n", client.getLogs());
    }

    /** The example's image has its cluster made, and so starts once where the official one starts twice. */
    @Test
    void postgresAnswersOverJdbc() throws SQLException {
        try (PostgreSQLContainer database = new PostgreSQLContainer("postgres:15")
                .withUsername("postgres")
                .withDatabaseName("postgres")
                .withCommand("postgres", "-c", "listen_addresses=*", "-k", "/tmp")
                .waitingFor(Wait.forLogMessage(".*ready to accept connections.*\\s", 1))) {
            database.start();
            try (var connection = DriverManager.getConnection(
                            database.getJdbcUrl(), database.getUsername(), database.getPassword());
                    ResultSet answer = connection.createStatement().executeQuery("select 6 * 7")) {
                assertTrue(answer.next());
                assertEquals(42, answer.getInt(1));
            }
        }
    }
}
