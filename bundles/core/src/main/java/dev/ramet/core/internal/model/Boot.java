package dev.ramet.core.internal.model;

import dev.ramet.api.hypervisor.Accelerator;
import dev.ramet.api.hypervisor.Cards;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.network.VmAddress;
import dev.ramet.api.network.VmInterface;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A VM's latest boot or restore.
 *
 * @param guest the digest of the kernel and initramfs
 * @param memoryMode null after a cold boot
 * @param mac its first network interface's, or null if it has none
 * @param ports as they were published
 * @param logStart where its output begins in the log
 */
@RecordBuilder
public record Boot(
        Accelerator accelerator,
        String hypervisorVersion,
        String guest,
        @Nullable String memoryMode,
        @Nullable String mac,
        List<PublishedPort> ports,
        List<VmAddress> addresses,
        List<VmInterface> interfaces,
        Offsets logStart,
        @Nullable Long pid,
        @Nullable Instant started)
        implements BootBuilder.With {
    public static Boot planned(
            Accelerator accelerator, String hypervisorVersion, String guest, @Nullable String memoryMode) {
        return new Boot(
                accelerator,
                hypervisorVersion,
                guest,
                memoryMode,
                null,
                List.of(),
                List.of(),
                List.of(),
                Offsets.START,
                null,
                null);
    }

    public Boot connected(Wiring wiring, Offsets log) {
        return with().mac(wiring.interfaces().isEmpty() ? null : Cards.mac(0))
                .ports(wiring.ports())
                .addresses(wiring.addresses())
                .interfaces(wiring.interfaces().stream().map(Boot::describe).toList())
                .logStart(log)
                .build();
    }

    private static VmInterface describe(GuestInterface one) {
        return new VmInterface(
                one.network(),
                one.address().address(),
                one.subnet().prefixLength(),
                one.gateway().address(),
                HexFormat.ofDelimiter(":").formatHex(GuestInterface.macOf(one.address())));
    }
}
