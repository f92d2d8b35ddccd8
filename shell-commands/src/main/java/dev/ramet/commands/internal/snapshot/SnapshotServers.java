package dev.ramet.commands.internal.snapshot;

import dev.ramet.api.memory.PageServerInfo;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.JsonOption;
import dev.ramet.commands.internal.verb.Listing;
import dev.ramet.commands.internal.verb.Rendering;
import dev.ramet.commands.internal.verb.Verb;
import java.util.List;
import java.util.Objects;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        description = "List the page servers, with their faults, bytes and latency.",
        footer = "  ramet snapshot servers --json")
public final class SnapshotServers implements Verb {
    private static final List<Listing.Column<PageServerInfo>> COLUMNS = List.of(
            new Listing.Column<>("SNAPSHOT", PageServerInfo::snapshot),
            new Listing.Column<>("PID", server -> Objects.toString(server.pid(), "-")),
            new Listing.Column<>("MODE", PageServerInfo::mode),
            new Listing.Column<>("CLONES", server -> "" + server.clones()),
            new Listing.Column<>("FAULTS", server -> "" + server.faults()),
            new Listing.Column<>("FILLED", server -> Rendering.size(server.bytes())),
            new Listing.Column<>("WORKING SET", server -> Rendering.size(server.workingSetBytes())),
            new Listing.Column<>(
                    "LATENCY", server -> server.meanLatencyUs() + " us, at most " + server.maxLatencyUs()));

    @Mixin
    private JsonOption json = new JsonOption();

    @Override
    public Listing<PageServerInfo> call(Invocation invocation) {
        return json.apply(Listing.table(invocation.services().snapshots().servers(), COLUMNS));
    }
}
