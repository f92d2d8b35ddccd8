package dev.ramet.commands.internal.secret;

import dev.ramet.api.network.SecretInfo;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.JsonOption;
import dev.ramet.commands.internal.verb.Listing;
import dev.ramet.commands.internal.verb.Verb;
import java.time.temporal.ChronoUnit;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(description = "List the secrets, without their values.", footer = "  ramet secret ls --json")
public final class SecretLs implements Verb {
    private static final List<Listing.Column<SecretInfo.Listed>> COLUMNS = List.of(
            new Listing.Column<>("NAME", SecretInfo.Listed::name),
            new Listing.Column<>("HOSTS", secret -> String.join(", ", secret.hosts())),
            new Listing.Column<>("UPDATED", secret -> "" + secret.updated().truncatedTo(ChronoUnit.SECONDS)));

    @Mixin
    private JsonOption json = new JsonOption();

    @Override
    public Listing<SecretInfo.Listed> call(Invocation invocation) {
        return json.apply(Listing.table(
                invocation.services().secrets().list().stream()
                        .map(SecretInfo::listed)
                        .toList(),
                COLUMNS));
    }
}
