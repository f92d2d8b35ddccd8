package dev.ramet.commands.internal.snapshot;

import dev.ramet.api.snapshot.SnapshotInfo;
import dev.ramet.api.snapshot.Snapshots;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.JsonOption;
import dev.ramet.commands.internal.verb.Listing;
import dev.ramet.commands.internal.verb.Listing.Column;
import dev.ramet.commands.internal.verb.Rendering;
import dev.ramet.commands.internal.verb.Verb;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "List snapshots.", footer = "  ramet snapshot ls --filter user")
public final class SnapshotLs implements Verb {
    private static final List<Column<SnapshotInfo>> COLUMNS = List.of(
            new Column<>("NAME", SnapshotInfo::name),
            new Column<>("KIND", snapshot -> Rendering.word(snapshot.kind())),
            new Column<>("ORIGIN", snapshot -> Rendering.word(snapshot.origin())),
            new Column<>("PARENT", snapshot -> Objects.toString(snapshot.parent(), "-")),
            new Column<>("IMAGE", SnapshotInfo::image),
            new Column<>("CREATED", snapshot -> Rendering.age(snapshot.created())),
            new Column<>("SIZE", snapshot -> Rendering.size(snapshot.diskBytes())));

    @Option(names = "--filter", paramLabel = "user|system", description = "Only those of this origin.")
    private SnapshotInfo.@Nullable Origin origin;

    @Option(names = "--image", paramLabel = "IMAGE", description = "Only those of this image, as it was given to run.")
    private @Nullable String image;

    @Option(names = "--shared", description = "Count space that several share once, for the oldest of them.")
    private boolean shared;

    @Mixin
    private JsonOption json = new JsonOption();

    @Override
    public Listing<SnapshotInfo> call(Invocation invocation) {
        Snapshots snapshots = invocation.services().snapshots();
        return json.apply(Listing.table(
                (shared ? snapshots.listCountingSharedOnce() : snapshots.list())
                        .stream()
                                .filter(snapshot -> origin == null || snapshot.origin() == origin)
                                .filter(snapshot ->
                                        image == null || snapshot.image().equals(image))
                                .toList(),
                COLUMNS));
    }
}
