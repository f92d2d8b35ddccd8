package dev.ramet.guest.distro.internal;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.stream.Stream;

/**
 * A kernel in the cache.
 *
 * @param vmlinux the digest of the uncompressed kernel
 * @param modules in load order
 */
record Kernel(String release, String vmlinux, List<CachedModule> modules) implements GuestCache.Product {
    /** An uncompressed module. */
    record CachedModule(String name, String digest) {}

    Kernel {
        requireNonNull(release);
        requireNonNull(vmlinux);
        modules = List.copyOf(modules);
    }

    @Override
    public List<String> blobs() {
        return Stream.concat(Stream.of(vmlinux), modules.stream().map(CachedModule::digest))
                .toList();
    }
}
