package dev.ramet.commands.internal.pool;

import dev.ramet.api.snapshot.PoolInfo;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.JsonOption;
import dev.ramet.commands.internal.verb.Listing;
import dev.ramet.commands.internal.verb.Rendering;
import dev.ramet.commands.internal.verb.Verb;
import java.util.List;
import java.util.Objects;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "List the pools.", footer = "  ramet pool ls --json")
public final class PoolLs implements Verb {
    private static final List<Listing.Column<PoolInfo>> COLUMNS = List.of(
            new Listing.Column<>("SNAPSHOT", pool -> Objects.toString(pool.snapshot(), "-")),
            new Listing.Column<>("KIND", pool -> Rendering.word(pool.kind())),
            new Listing.Column<>("READY", pool -> pool.ready() + "/" + pool.count()),
            new Listing.Column<>("HITS", pool -> "" + pool.hits()),
            new Listing.Column<>("MISSES", pool -> "" + pool.misses()),
            new Listing.Column<>("IMAGE", PoolInfo::image),
            new Listing.Column<>("ERROR", pool -> Objects.toString(pool.error(), "")));

    @Option(
            names = {"-a", "--all"},
            description = "Also the VMMs that wait for a snapshot's next clone.")
    private boolean all;

    @Mixin
    private JsonOption json = new JsonOption();

    @Override
    public Listing<PoolInfo> call(Invocation invocation) {
        return json.apply(Listing.table(
                invocation.services().pools().list().stream()
                        .filter(pool -> all || pool.kind() != PoolInfo.Kind.VMM)
                        .toList(),
                COLUMNS));
    }
}
