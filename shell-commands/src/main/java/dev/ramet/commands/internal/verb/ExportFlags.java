package dev.ramet.commands.internal.verb;

import dev.ramet.api.snapshot.ExportOptions;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that encrypt and sign an export or a push. */
public final class ExportFlags {
    @Option(
            names = "--encrypt-to",
            paramLabel = "RECIPIENT",
            description = "Encrypt it with age to this public key, age's or SSH's. It can be repeated.")
    private List<String> recipients = new ArrayList<>();

    @Option(
            names = "--recipients-file",
            paramLabel = "FILE",
            description = "Encrypt it to each recipient in this file. It can be repeated.")
    private List<String> recipientFiles = new ArrayList<>();

    @Option(
            names = "--sign-key",
            paramLabel = "FILE",
            description = "Sign it with this SSH private key, or with the one in ssh-agent that has this public key.")
    private @Nullable String signingKey;

    public ExportOptions toOptions(Invocation invocation) {
        return new ExportOptions(
                recipients,
                recipientFiles.stream()
                        .map(file -> KeyPaths.resolve(invocation, file))
                        .toList(),
                signingKey == null ? null : KeyPaths.resolve(invocation, signingKey));
    }
}
