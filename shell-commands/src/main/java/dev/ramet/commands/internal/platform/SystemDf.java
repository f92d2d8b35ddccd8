package dev.ramet.commands.internal.platform;

import dev.ramet.api.image.Image;
import dev.ramet.api.service.Images;
import dev.ramet.api.service.VolumeInfo;
import dev.ramet.api.snapshot.SnapshotInfo;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.JsonOption;
import dev.ramet.commands.internal.verb.Listing;
import dev.ramet.commands.internal.verb.Rendering;
import dev.ramet.commands.internal.verb.Services;
import dev.ramet.commands.internal.verb.Verb;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        description = "Show the space that images, VMs, volumes, snapshots and the build cache take.",
        footer = "  ramet system df")
public final class SystemDf implements Verb {
    /** One kind of thing. What is active is running, or in use by a VM. */
    public record Usage(String type, int total, long active, long bytes, long reclaimableBytes) {}

    private static final List<Listing.Column<Usage>> COLUMNS = List.of(
            new Listing.Column<>("TYPE", Usage::type),
            new Listing.Column<>("TOTAL", usage -> "" + usage.total),
            new Listing.Column<>("ACTIVE", usage -> "" + usage.active),
            new Listing.Column<>("SIZE", usage -> Rendering.size(usage.bytes)),
            new Listing.Column<>("RECLAIMABLE", usage -> Rendering.size(usage.reclaimableBytes)));

    @Mixin
    private JsonOption json = new JsonOption();

    @Override
    public Listing<Usage> call(Invocation invocation) {
        Services services = invocation.services();
        List<VmInfo> vms = services.vms().list().stream().map(Vm::info).toList();
        return json.apply(Listing.table(
                List.of(
                        imageUsage(services.images(), vms),
                        usage("vms", services.vms().list(), vm -> vm.info().pid() != null, Vm::diskBytes),
                        usage(
                                "volumes",
                                services.volumes().list(),
                                volume -> !volume.vms().isEmpty(),
                                VolumeInfo::diskBytes),
                        usage(
                                "snapshots",
                                services.snapshots().listCountingSharedOnce(),
                                snapshot -> vms.stream()
                                        .anyMatch(vm -> snapshot.name().equals(vm.snapshot())),
                                SnapshotInfo::diskBytes),
                        usage(
                                "build cache",
                                Stream.of(services.builder().cacheBytes())
                                        .filter(bytes -> bytes > 0)
                                        .toList(),
                                _ -> false,
                                bytes -> bytes)),
                COLUMNS));
    }

    /** A tier that an image in use has too cannot be reclaimed. */
    private static Usage imageUsage(Images store, List<VmInfo> vms) {
        List<Image> all = store.list();
        List<Image> used = all.stream()
                .filter(image -> vms.stream().anyMatch(vm -> vm.imageId().equals(image.id())))
                .toList();
        long bytes = store.diskBytes(all);
        return new Usage("images", all.size(), used.size(), bytes, bytes - store.diskBytes(used));
    }

    private static <T> Usage usage(String type, List<T> items, Predicate<T> isActive, ToLongFunction<T> bytes) {
        return new Usage(
                type,
                items.size(),
                items.stream().filter(isActive).count(),
                items.stream().mapToLong(bytes).sum(),
                items.stream().filter(isActive.negate()).mapToLong(bytes).sum());
    }
}
