package dev.ramet.commands.internal.token;

import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.JsonOption;
import dev.ramet.commands.internal.verb.Listing;
import dev.ramet.commands.internal.verb.Rendering;
import dev.ramet.commands.internal.verb.Verb;
import dev.ramet.support.service.TokenInfo;
import java.util.List;
import java.util.Objects;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(description = "List the limited tokens, with what each uses of its quota.", footer = "  ramet token ls --json")
public final class TokenLs implements Verb {
    private static final List<Listing.Column<TokenInfo>> COLUMNS = List.of(
            new Listing.Column<>("NAME", token -> token.spec().name()),
            new Listing.Column<>("ID", TokenInfo::id),
            new Listing.Column<>(
                    "VMS", token -> token.used().vms() + " of " + token.spec().vms()),
            new Listing.Column<>(
                    "MEMORY",
                    token -> share(
                            (long) token.used().memoryMib() << 20,
                            (long) token.spec().memoryMib() << 20)),
            new Listing.Column<>(
                    "DISK",
                    token -> share(token.used().diskBytes(), token.spec().diskBytes())),
            new Listing.Column<>(
                    "EXPIRES",
                    token -> Objects.toString(token.spec().expires(), "-").replaceFirst("\\.[0-9]+", "")),
            new Listing.Column<>(
                    "TEMPLATES", token -> String.join(", ", token.spec().templates())));

    @Mixin
    private JsonOption json = new JsonOption();

    @Override
    public Listing<TokenInfo> call(Invocation invocation) {
        return json.apply(Listing.table(invocation.services().tenants().list(), COLUMNS));
    }

    private static String share(long usedBytes, long allBytes) {
        return Rendering.size(usedBytes) + " of " + Rendering.size(allBytes);
    }
}
