package dev.ramet.api.snapshot;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How an export or a push is protected. It is encrypted if a recipient or a file of them is given.
 *
 * @param recipients age's or SSH's public keys
 * @param recipientFiles each with one recipient on a line
 * @param signingKey an SSH private key, or the public half of one that the caller's agent holds
 */
public record ExportOptions(
        List<String> recipients,
        List<Path> recipientFiles,
        @Nullable Path signingKey) {
    public static final ExportOptions PLAIN = new ExportOptions(List.of(), List.of(), null);

    public ExportOptions {
        recipients = List.copyOf(recipients);
        recipientFiles = List.copyOf(recipientFiles);
    }
}
