package dev.ramet.api.snapshot;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How an import or a pull is opened, and whom it must come from.
 *
 * @param identities files of age's or SSH's private keys
 * @param allowedSigners a file in OpenSSH's format that must list the signer, as well as any that the host's settings name
 */
public record ImportOptions(List<Path> identities, @Nullable Path allowedSigners) {
    public static final ImportOptions NONE = new ImportOptions(List.of(), null);

    public ImportOptions {
        identities = List.copyOf(identities);
    }
}
