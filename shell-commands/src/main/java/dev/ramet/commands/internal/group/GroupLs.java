package dev.ramet.commands.internal.group;

import dev.ramet.api.group.GroupInfo;
import dev.ramet.api.group.GroupSnapshotInfo;
import dev.ramet.api.group.Groups;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.JsonOption;
import dev.ramet.commands.internal.verb.Listing;
import dev.ramet.commands.internal.verb.Rendering;
import dev.ramet.commands.internal.verb.Verb;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "List groups, or their snapshots.", footer = "  ramet group ls --json")
public final class GroupLs implements Verb {
    private static final List<Listing.Column<GroupInfo>> GROUPS = List.of(
            new Listing.Column<>("NAME", GroupInfo::name),
            new Listing.Column<>("STATUS", group -> Rendering.word(group.status())),
            new Listing.Column<>(
                    "RUNNING",
                    group -> group.vms().stream().filter(vm -> vm.pid() != null).count() + "/"
                            + group.vms().size()),
            new Listing.Column<>("SNAPSHOT", group -> Objects.requireNonNullElse(group.snapshot(), "-")),
            new Listing.Column<>("CREATED", group -> Rendering.age(group.created())),
            new Listing.Column<>(
                    "EXPIRES",
                    group -> Optional.ofNullable(group.expires())
                            .map(time -> "in "
                                    + Math.ceilDiv(
                                            Math.max(
                                                    0,
                                                    Duration.between(Instant.now(), time)
                                                            .toSeconds()),
                                            60) + " min")
                            .orElse("-")),
            new Listing.Column<>(
                    "PORTS",
                    group -> group.vms().stream()
                            .flatMap(vm -> vm.ports().stream()
                                    .map(port -> port.hostSide() + "->"
                                            + vm.labels().get(GroupInfo.SERVICE_LABEL) + ":" + port.guestPort()))
                            .collect(Collectors.joining(", "))));
    private static final List<Listing.Column<GroupSnapshotInfo>> SNAPSHOTS = List.of(
            new Listing.Column<>("TAG", GroupSnapshotInfo::name),
            new Listing.Column<>("SERVICES", snapshot -> String.join(", ", snapshot.services())),
            new Listing.Column<>("CREATED", snapshot -> Rendering.age(snapshot.created())),
            new Listing.Column<>("SIZE", snapshot -> Rendering.size(snapshot.diskBytes())));

    @Option(names = "--snapshots", description = "List the snapshots of groups.")
    private boolean snapshots;

    @Option(
            names = {"-q", "--quiet"},
            description = "Print only names.")
    private boolean quiet;

    @Mixin
    private JsonOption json = new JsonOption();

    @Override
    public Listing<?> call(Invocation invocation) {
        Groups groups = invocation.services().groups();
        return snapshots ? show(groups.snapshots(), SNAPSHOTS) : show(groups.list(), GROUPS);
    }

    private <T> Listing<T> show(List<T> items, List<Listing.Column<T>> columns) {
        return json.apply(quiet ? Listing.lines(items, columns.getFirst().cell()) : Listing.table(items, columns));
    }
}
