package dev.ramet.commands.internal.secret;

import dev.ramet.api.network.Destination;
import dev.ramet.api.network.SecretInfo;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.JsonOption;
import dev.ramet.commands.internal.verb.Listing;
import dev.ramet.commands.internal.verb.Verb;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(description = "List the secrets, without their values.", footer = "  ramet secret ls --json")
public final class SecretLs implements Verb {
    private static final List<Listing.Column<Row>> COLUMNS = List.of(
            new Listing.Column<>("NAME", Row::name),
            new Listing.Column<>("HOSTS", secret -> String.join(", ", secret.hosts())),
            new Listing.Column<>("UPDATED", secret -> "" + secret.updated().truncatedTo(ChronoUnit.SECONDS)));

    /** A secret as it is listed. */
    public record Row(String name, List<String> hosts, Instant created, Instant updated) {
        Row(SecretInfo secret) {
            this(
                    secret.name(),
                    secret.hosts().stream().map(Destination::toString).toList(),
                    secret.created(),
                    secret.updated());
        }
    }

    @Mixin
    private JsonOption json = new JsonOption();

    @Override
    public Listing<Row> call(Invocation invocation) {
        return json.apply(Listing.table(
                invocation.services().secrets().list().stream().map(Row::new).toList(), COLUMNS));
    }
}
