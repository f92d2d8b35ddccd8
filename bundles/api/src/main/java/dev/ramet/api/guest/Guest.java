package dev.ramet.api.guest;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Boot files, never changed once made.
 *
 * @param kernel uncompressed: a {@code vmlinux}, or for arm64 an {@code Image}
 * @param initramfs holds the agent as {@code /init}
 * @param bootArguments kernel arguments of the profile; the hypervisor adds its own
 * @param release the kernel's release, for people
 * @param digest identifies the content of its files
 * @param system a squashfs with systemd and Podman, under which the container runs; null if the agent runs it
 * @param modules for a type of file system that the initramfs lacks, and for a few drivers by their names, such as {@code kvm_amd}, the uncompressed modules in their order of loading
 */
public record Guest(
        Path kernel,
        Path initramfs,
        List<String> bootArguments,
        String release,
        String digest,
        @Nullable Path system,
        Map<String, List<Path>> modules) {
    public Guest {
        bootArguments = List.copyOf(bootArguments);
        modules = Map.copyOf(modules);
    }
}
