package dev.ramet.commands.internal.pod;

import dev.ramet.api.RametException;
import dev.ramet.api.snapshot.ImportOptions;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Verb;
import dev.ramet.support.Undo;
import dev.ramet.support.service.Kubernetes;
import dev.ramet.support.service.PodSnapshots.Fetched;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description =
                "Print a pod that is a clone of a snapshot in a registry, with the ports and the node that it needs.",
        footer = {
            "  ramet pod template --name db registry.example/team/db:warm | kubectl apply -f -",
            "  ramet pod template --name db --replicas 6 registry.example/team/db:warm > deployment.yaml"
        })
public final class PodTemplate implements Verb {
    @Option(names = "--name", paramLabel = "NAME", description = "Its name (default: clone).")
    private String name = "clone";

    @Option(names = "--replicas", paramLabel = "N", description = "Print a Deployment of so many, and a Service.")
    private @Nullable Integer replicas;

    @Mixin
    private CloneFlags flags = new CloneFlags();

    @Mixin
    private PodOptions pods = new PodOptions();

    @Parameters(
            paramLabel = "REF",
            arity = "1..*",
            description = "As for \"pod run\". The last is fetched, and decides the ports and the nodes.")
    private List<String> references = new ArrayList<>();

    @Override
    public String call(Invocation invocation) {
        PodOptions.requireLabel("--name", name);
        if (replicas != null && replicas < 0) {
            throw RametException.invalid("--replicas cannot be negative");
        }
        String reference = references.getLast();
        Kubernetes.PodSettings settings = pods.toSettings(reference, invocation);
        try (Undo afterwards = new Undo()) {
            Fetched snapshot = invocation
                    .services()
                    .podSnapshots()
                    .fetch(reference, null, ImportOptions.NONE, afterwards, invocation.caller());
            flags.mainService(snapshot);
            List<String> command = Stream.of(List.of("ramet", "pod", "run"), flags.arguments(), references)
                    .flatMap(List::stream)
                    .toList();
            return invocation
                    .services()
                    .loadKubernetes()
                    .describe(
                            new Kubernetes.PodPlan(
                                    name,
                                    settings,
                                    command,
                                    List.copyOf(CloneFlags.partsOf(snapshot).values())),
                            flags.ports(snapshot, invocation).values().stream()
                                    .flatMap(List::stream)
                                    .toList(),
                            replicas)
                    .stripTrailing();
        }
    }
}
