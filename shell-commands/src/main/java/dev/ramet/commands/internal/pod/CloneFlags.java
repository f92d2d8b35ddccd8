package dev.ramet.commands.internal.pod;

import dev.ramet.api.RametException;
import dev.ramet.api.group.GroupSnapshotInfo;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.snapshot.Snapshots;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Variables;
import dev.ramet.support.service.PodSnapshots.Fetched;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** The options that shape a pod's clone. */
final class CloneFlags {
    @Option(
            names = {"-p", "--publish"},
            paramLabel = "[SERVICE=][PORT:]GUESTPORT",
            description = "Offer another port on the pod's address, or one of the snapshot's under another number.")
    private List<String> ports = new ArrayList<>();

    @Option(
            names = {"-e", "--env"},
            paramLabel = "K[=V]",
            description = "A variable for restore hooks and later commands; without a value, the pod's own.")
    private List<String> environment = new ArrayList<>();

    @Option(
            names = "--exit-code-from",
            paramLabel = "SERVICE",
            description = "End with this service of a group (default: with the first that ends).")
    private String mainService = "";

    /** By service. */
    Map<String, List<PublishedPort>> ports(Fetched snapshot, Invocation invocation) {
        Snapshots snapshots = invocation.services().snapshots();
        return PodPorts.of(
                partsOf(snapshot).entrySet().stream()
                        .collect(Collectors.toMap(
                                Map.Entry::getKey,
                                part -> snapshots.workload(part.getValue()).ports())),
                ports);
    }

    /** The ordinary snapshot of each service. */
    static Map<String, String> partsOf(Fetched snapshot) {
        return switch (snapshot) {
            case Fetched.Single(String tag) -> Map.of(PodPorts.ONLY_VM, tag);
            case Fetched.Group(String tag, List<String> services) ->
                services.stream()
                        .collect(Collectors.toMap(
                                service -> service, service -> GroupSnapshotInfo.partOf(tag, service)));
            case Fetched.Exact _ ->
                throw RametException.unsupported(
                        "that is an exact simulation's snapshot, which only \"ramet sim run --exact\" can run");
        };
    }

    List<String> environment(Invocation invocation) {

        return Variables.of(environment, invocation);
    }

    /** Empty if the end of any service ends the pod. */
    String mainService(Fetched snapshot) {
        if (mainService.isEmpty()) {
            return mainService;
        }
        if (!(snapshot instanceof Fetched.Group group)) {
            throw RametException.invalid("--exit-code-from names a service, but the snapshot is of one VM");
        }
        if (!group.services().contains(mainService)) {
            throw RametException.invalid(
                    "--exit-code-from must be one of the group's services: " + String.join(", ", group.services()));
        }
        return mainService;
    }

    /** The same options again, for a pod's command. */
    List<String> arguments() {
        return Stream.of(
                        ports.stream().map(port -> "--publish=" + port),
                        environment.stream().map(entry -> "--env=" + entry),
                        Stream.of(mainService).filter(name -> !name.isEmpty()).map(name -> "--exit-code-from=" + name))
                .flatMap(words -> words)
                .toList();
    }
}
