package dev.ramet.guest.distro.internal;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A kernel in the cache.
 *
 * @param vmlinux the digest of the uncompressed kernel
 * @param modules in load order
 * @param onDemand for a type of file system, what must be loaded after those
 */
record Kernel(String release, String vmlinux, List<CachedModule> modules, Map<String, List<CachedModule>> onDemand)
        implements GuestCache.Product {
    /** An uncompressed module. */
    record CachedModule(String name, String digest) {}

    Kernel {
        requireNonNull(release);
        requireNonNull(vmlinux);
        modules = List.copyOf(modules);
        onDemand = Map.copyOf(onDemand);
    }

    @Override
    public List<String> blobs() {
        Stream<CachedModule> all =
                Stream.concat(modules.stream(), onDemand.values().stream().flatMap(List::stream));
        return Stream.concat(Stream.of(vmlinux), all.map(CachedModule::digest)).toList();
    }
}
