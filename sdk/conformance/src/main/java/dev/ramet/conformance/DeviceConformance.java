package dev.ramet.conformance;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.device.DeviceInfo;
import dev.ramet.api.device.DeviceLease;
import dev.ramet.api.device.DeviceProvider;
import dev.ramet.api.device.Scrubber;
import dev.ramet.api.device.WantedDevice;
import dev.ramet.api.hypervisor.PciDevice;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.osgi.annotation.versioning.ConsumerType;
import org.osgi.framework.BundleException;

/**
 * For a {@link DeviceProvider} that lists at least one device. It checks when the provider asks for a scrub, and runs no VM for it.
 * So the provider believes that a device is clean which is not: use one that holds nothing secret.
 */
@ConsumerType
public abstract class DeviceConformance extends PluginConformance<DeviceProvider> {
    private static final WantedDevice ABSENT = new WantedDevice("ffff:ff:1f.7", null);

    private final List<String> scrubbed = new ArrayList<>();
    private final Scrubber passing = (_, devices, _, _) -> devices.forEach(device -> scrubbed.add(device.address()));

    protected DeviceConformance(String name) {
        super(DeviceProvider.class, name);
    }

    @BeforeEach
    final void startWithAFreeDevice() {
        assertFalse(plugin().list().isEmpty(), "it lists no device");
        assertEquals(
                DeviceInfo.State.FREE,
                plugin().scrub(device().address(), passing, Progress.SILENT).state());
        scrubbed.clear();
    }

    @Test
    final void aDeviceHasOneHolderAtATime() {
        try (DeviceLease lease = lease(wanted())) {
            assertEquals(
                    List.of(device().address()),
                    lease.devices().stream().map(PciDevice::address).toList());
            assertEquals(DeviceInfo.State.LEASED, device().state());
            assertThrows(RametException.class, () -> lease(wanted()));
            assertThrows(RametException.class, () -> plugin().scrub(device().address(), passing, Progress.SILENT));
        }
        assertNotEquals(DeviceInfo.State.LEASED, device().state());
    }

    @Test
    final void aLeaseIsOfAllOrNone() {
        assertThrows(RametException.class, () -> plugin().check(List.of(ABSENT)));
        assertThrows(RametException.class, () -> lease(wanted(), ABSENT));
        assertNotEquals(DeviceInfo.State.LEASED, device().state());
    }

    @Test
    final void aUsedDeviceIsScrubbedBeforeItsNextLeaseThoughItsReleaseWasLost() throws BundleException {
        lease(wanted()).close();
        whileStopped(() -> {});
        assertEquals(DeviceInfo.State.DIRTY, device().state());
        scrubbed.clear();
        lease(wanted()).close();
        assertEquals(List.of(device().address()), scrubbed);
    }

    @Test
    final void aDeviceWhoseScrubFailedIsNotLeased() {
        Scrubber failing = (_, _, _, _) -> {
            throw RametException.unavailable("a cell is stuck");
        };
        assertThrows(RametException.class, () -> plugin().scrub(device().address(), failing, Progress.SILENT));
        assertEquals(DeviceInfo.State.QUARANTINED, device().state());
        assertThrows(RametException.class, () -> lease(wanted()));
    }

    private DeviceInfo device() {
        return plugin().list().getFirst();
    }

    private WantedDevice wanted() {
        return new WantedDevice(device().address(), null);
    }

    private DeviceLease lease(WantedDevice... wanted) {
        return plugin().lease(List.of(wanted), "the conformance suite", passing, Progress.SILENT);
    }
}
