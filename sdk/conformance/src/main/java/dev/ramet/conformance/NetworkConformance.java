package dev.ramet.conformance;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ramet.api.RametException;
import dev.ramet.api.network.NetworkMode;
import dev.ramet.api.network.Nic;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmSpec;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.osgi.annotation.versioning.ConsumerType;
import org.osgi.framework.BundleException;

/** For a {@link NetworkMode}. Its guests only answer connections to the host's loopback. */
@ConsumerType
public abstract class NetworkConformance extends PluginConformance<NetworkMode> {
    protected NetworkConformance(String name) {
        super(NetworkMode.class, name);
    }

    @Test
    final void plansTheSameGuestSideForEveryVm(@TempDir Path one, @TempDir Path another) {
        assertEquals(
                plugin().plan(one, List.of()).map(Nic::guest),
                plugin().plan(another, List.of()).map(Nic::guest));
    }

    @Test
    final void theGuestAndItsCloneGetWhatWasPlanned(@TempDir Path folder) {
        String planned = plugin().plan(folder, List.of())
                .map(nic -> nic.guest().mac() + " " + nic.guest().address() + "/"
                        + nic.tap().prefixLength())
                .orElse("");
        String show =
                "echo $(cat /sys/class/net/eth*/address 2> /dev/null) $(ip -4 -o address | awk '$2 != \"lo\" { print $4 }')";
        Vm source = guests().start(Guests.IDLE);
        assertEquals(planned, Guests.run(source, show));
        assertEquals(planned, Guests.run(guests().cloneOf(guests().snapshot(source)), show));
    }

    @Test
    final void publishesEachVmsOwnPortOrRefusesAny(@TempDir Path folder) throws BundleException {
        if (plugin().plan(folder, List.of()).isEmpty()) {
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

    private Guests guests() {
        return new Guests(
                platform(),
                new VmSpec.Backends(VmSpec.Backends.AUTO, VmSpec.Backends.AUTO, plugin().name(), VmSpec.Backends.AUTO));
    }
}
