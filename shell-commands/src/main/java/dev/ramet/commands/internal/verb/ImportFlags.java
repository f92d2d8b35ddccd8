package dev.ramet.commands.internal.verb;

import dev.ramet.api.snapshot.ImportOptions;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that decrypt an import or a pull, and demand a signer. */
public final class ImportFlags {
    @Option(
            names = "--identity",
            paramLabel = "FILE",
            description = "Decrypt it with this private key, age's or SSH's; - is standard input. It can be repeated.")
    private List<String> identities = new ArrayList<>();

    @Option(
            names = "--allowed-signers",
            paramLabel = "FILE",
            description = "Refuse it unless a key in this file, which has OpenSSH's format, has signed it.")
    private @Nullable String allowedSigners;

    public ImportOptions toOptions(Invocation invocation) {
        return new ImportOptions(
                identities.stream()
                        .map(file -> KeyPaths.resolve(invocation, file))
                        .toList(),
                allowedSigners == null ? null : KeyPaths.resolve(invocation, allowedSigners));
    }
}
