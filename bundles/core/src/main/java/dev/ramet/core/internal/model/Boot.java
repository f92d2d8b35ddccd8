package dev.ramet.core.internal.model;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.hypervisor.Accelerator;
import dev.ramet.api.hypervisor.Cards;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.network.VmAddress;
import dev.ramet.api.network.VmInterface;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A VM's latest boot or restore.
 *
 * @param guest the digest of the kernel and initramfs
 * @param memoryMode null after a cold boot
 * @param mac its first network interface's, or null if it has none
 * @param ports as they were published
 * @param carriedInterfaces how many of the last interfaces were added while it ran, as further addresses of the first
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
        int carriedInterfaces,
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
                0,
                Offsets.START,
                null,
                null);
    }

    public Boot connected(Wiring wiring, Offsets log) {
        return with().mac(wiring.interfaces().isEmpty() ? null : Cards.mac(0))
                .ports(wiring.ports())
                .addresses(wiring.addresses())
                .interfaces(wiring.interfaces().stream().map(Boot::describe).toList())
                .carriedInterfaces(0)
                .logStart(log)
                .build();
    }

    public Boot carrying(GuestInterface added) {
        return with().interfaces(Stream.concat(interfaces.stream(), Stream.of(describe(added)))
                        .toList())
                .addresses(Stream.concat(
                                addresses.stream(),
                                Stream.of(new VmAddress(
                                        requireNonNull(added.network()),
                                        added.address().address())))
                        .toList())
                .carriedInterfaces(carriedInterfaces + 1)
                .build();
    }

    private static VmInterface describe(GuestInterface one) {
        return new VmInterface(
                one.network(),
                one.address().address(),
                one.subnet().prefixLength(),
                one.gateway().address(),
                GuestInterface.macTextOf(one.address()));
    }
}
