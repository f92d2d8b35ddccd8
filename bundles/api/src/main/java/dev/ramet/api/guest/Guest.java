package dev.ramet.api.guest;

import java.nio.file.Path;
import java.util.List;

/**
 * Boot files, never changed once made.
 *
 * @param kernel an uncompressed {@code vmlinux}
 * @param initramfs holds the agent as {@code /init}
 * @param bootArguments kernel arguments of the profile; the hypervisor adds its own
 * @param release the kernel's release, for people
 * @param digest identifies the content of both files
 */
public record Guest(Path kernel, Path initramfs, List<String> bootArguments, String release, String digest) {
    public Guest {
        bootArguments = List.copyOf(bootArguments);
    }
}
