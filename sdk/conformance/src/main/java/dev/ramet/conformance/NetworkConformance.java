package dev.ramet.conformance;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ramet.api.RametException;
import dev.ramet.api.network.InVmm;
import dev.ramet.api.network.NetworkMode;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.network.Uplinking;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmSpec;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.osgi.annotation.versioning.ConsumerType;
import org.osgi.framework.BundleException;

/** For a {@link NetworkMode}. Its guests only answer connections to the host's loopback. */
@ConsumerType
public abstract class NetworkConformance extends PluginConformance<NetworkMode> {

    protected NetworkConformance(String name) {
        super(NetworkMode.class, name);
    }

    @Test
    final void theGuestAndItsCloneHaveTheSameCard() {
        String show = "ip -4 -o address | awk '$2 != \"lo\" { print $2, $4 }'";
        Vm source = guests().start(Guests.IDLE);
        String expected = connects() ? "eth0 10.0.2.15/24" : "";
        assertEquals(expected, Guests.run(source, show));
        assertEquals(expected, Guests.run(guests().cloneOf(guests().snapshot(source)), show));
    }

    @Test
    final void publishesEachVmsOwnPortOrRefusesAny() throws BundleException {
        if (!connects()) {
            assertThrows(RametException.class, () -> guests().start(Guests.SERVE, Guests.SMALL, Guests.WEB));
            return;
        }
        Vm source = guests().start(Guests.SERVE, Guests.SMALL, Guests.WEB);
        Vm clone = guests().cloneOf(guests().snapshot(source));
        whileStopped(() -> List.of(source, clone)
                .forEach(vm -> assertEquals(vm.info().shortId(), Guests.fetch(vm, "/etc/hostname"))));

        int port = clone.info().ports().getFirst().hostPort();
        clone.stop(Duration.ZERO);
        assertThrows(
                ConnectException.class, () -> new Socket(InetAddress.ofLiteral(PublishedPort.LOOPBACK), port).close());
    }

    @Test
    final void reachesAServiceOnTheGuestsLoopbackOrItsOwnAddress() {
        assumeTrue(connects(), "it publishes no ports");
        for (String address : List.of("127.0.0.1", "10.0.2.15")) {
            Vm vm = guests().start(Guests.SERVE + " -p " + address + ":80", Guests.SMALL, Guests.WEB);
            assertEquals(vm.info().shortId(), Guests.fetch(vm, "/etc/hostname"));
        }
    }

    @Test
    final void anAnswerFollowsAHalfClose() throws IOException {
        assumeTrue(connects(), "it publishes no ports");
        Vm vm = guests().start("nc -ll -p 80 -e wc -c", Guests.SMALL, Guests.WEB);
        try (Socket socket = Guests.connect(vm)) {
            socket.getOutputStream().write(new byte[3_000_000]);
            socket.shutdownOutput();
            assertEquals("3000000\n", new String(socket.getInputStream().readAllBytes(), US_ASCII));
        }
    }

    private boolean connects() {
        return plugin() instanceof Uplinking || plugin() instanceof InVmm;
    }

    private Guests guests() {
        return new Guests(platform(), VmSpec.Backends.DEFAULTS.withNetwork(plugin().name()));
    }
}
