package dev.ramet.commands.internal.network;

import dev.ramet.api.service.NetworkInfo;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.JsonOption;
import dev.ramet.commands.internal.verb.Listing;
import dev.ramet.commands.internal.verb.Verb;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "List the named networks.", footer = "  ramet network ls --json")
public final class NetworkLs implements Verb {
    private static final List<Listing.Column<NetworkInfo>> COLUMNS = List.of(
            new Listing.Column<>("NAME", NetworkInfo::name),
            new Listing.Column<>("SUBNET", NetworkInfo::subnet),
            new Listing.Column<>("GATEWAY", NetworkInfo::gateway),
            new Listing.Column<>("INTERNAL", network -> network.internal() ? "yes" : "no"),
            new Listing.Column<>("VMS", network -> "" + network.members().size()));

    @Option(
            names = {"-q", "--quiet"},
            description = "Print only names.")
    private boolean quiet;

    @Mixin
    private JsonOption json = new JsonOption();

    @Override
    public Listing<NetworkInfo> call(Invocation invocation) {
        List<NetworkInfo> networks = invocation.services().networks().list();
        return json.apply(quiet ? Listing.lines(networks, NetworkInfo::name) : Listing.table(networks, COLUMNS));
    }
}
