package dev.ramet.guest.distro.internal;

import dev.ramet.api.Architecture;
import dev.ramet.api.Progress;
import dev.ramet.support.StoredFormat;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Brings a kernel, and the modules that a guest needs, into the cache. */
final class KernelUnpacker {
    /** Each module costs boot time, so this holds only what the agent cannot do without. */
    static final List<String> NEEDED_MODULES =
            List.of("virtio_mmio", "virtio_blk", "virtio_console", "virtio_net", "squashfs", "overlay", "ext4");

    /** Only some hypervisors, and services on the guest's loopback, need these, so a kernel may lack them. */
    static final List<String> WANTED_MODULES = List.of(
            "virtio_pci",
            "vmw_vsock_virtio_transport",
            "virtio_rng",
            "virtio_balloon",
            "sch_ingress",
            "cls_bpf",
            "fuse");

    /** Types of file system, kinds of KVM, and an exact machine's drivers. They are sent to a guest that needs one. */
    private static final SortedMap<String, String> ON_DEMAND = Stream.of(
                    "nfs",
                    "xfs",
                    "btrfs",
                    "erofs",
                    "virtiofs",
                    "kvm_amd",
                    "kvm_intel",
                    "nd_e820",
                    "nd_pmem",
                    "brd",
                    "dm_mod",
                    "tun")
            .collect(Collectors.toMap(
                    name -> name, name -> name.equals("nfs") ? "nfsv3" : name, (one, _) -> one, TreeMap::new));

    private static final StoredFormat<Kernel> FORMAT = StoredFormat.first("guest kernel record", Kernel.class);

    private final GuestCache cache;

    private final Architecture architecture;

    KernelUnpacker(GuestCache cache, Architecture architecture) {
        this.architecture = architecture;
        this.cache = cache;
    }

    Kernel prepare(KernelSource source, Progress progress) throws IOException {
        return cache.obtain(
                FORMAT, inputs(source), progress, scratch -> unpack(source.fetch(scratch, progress), progress));
    }

    boolean has(KernelSource source) throws IOException {
        return cache.holds(FORMAT, inputs(source));
    }

    static String inputs(KernelSource source) throws IOException {
        return source.identity() + "\n" + NEEDED_MODULES + WANTED_MODULES + ON_DEMAND;
    }

    Kernel unpack(KernelSource.Shipped shipped, Progress progress) throws IOException {
        progress.notice("Unpacking the guest kernel");
        Vmlinux vmlinux = Vmlinux.read(shipped.image(), architecture);
        String release = vmlinux.release();
        Optional<Path> folder = shipped.modules().apply(release);
        List<Kernel.CachedModule> modules = new ArrayList<>();
        Map<String, List<Kernel.CachedModule>> onDemand = new TreeMap<>();
        if (folder.isEmpty()) {
            progress.notice("Kernel %s has no module folder, so it must have these built in: %s"
                    .formatted(release, String.join(", ", NEEDED_MODULES)));
        } else {
            ModuleFolder present = new ModuleFolder(folder.get());
            List<String> names = Stream.concat(
                            NEEDED_MODULES.stream(), WANTED_MODULES.stream().filter(present::has))
                    .toList();
            modules.addAll(store(LoadOrder.of(names, present), release));
            for (Map.Entry<String, String> type : ON_DEMAND.entrySet()) {
                if (present.has(type.getValue())) {
                    List<Kernel.CachedModule> needed = store(LoadOrder.of(List.of(type.getValue()), present), release);
                    onDemand.put(
                            type.getKey(),
                            needed.stream()
                                    .filter(module -> !modules.contains(module))
                                    .toList());
                }
            }
        }
        return new Kernel(release, cache.store(vmlinux.content()), modules, onDemand);
    }

    private List<Kernel.CachedModule> store(List<KernelModule> modules, String release) throws IOException {
        List<Kernel.CachedModule> stored = new ArrayList<>();
        for (KernelModule module : modules) {
            module.requireBuiltFor(release);
            stored.add(new Kernel.CachedModule(module.name(), cache.store(module.content())));
        }
        return stored;
    }
}
