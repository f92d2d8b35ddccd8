package dev.ramet.docker.internal.container;

import dev.ramet.api.Progress;
import dev.ramet.api.vm.MountSpec;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.RestartPolicy;
import dev.ramet.api.vm.Signals;
import dev.ramet.api.vm.TerminalSize;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.docker.internal.http.Exchange;
import dev.ramet.docker.internal.http.Fields;
import dev.ramet.docker.internal.http.Router;
import dev.ramet.docker.internal.image.DockerImage;
import dev.ramet.docker.internal.image.ImageCatalog;
import dev.ramet.docker.internal.resource.NetworkRoutes;
import dev.ramet.docker.internal.resource.VolumeRoutes;
import dev.ramet.docker.internal.services.Services;
import dev.ramet.support.Undo;
import dev.ramet.support.syntax.Platforms;
import dev.ramet.support.syntax.PortSyntax;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Reads a request for a container. Whatever is not read here, or by the readers that it calls, is refused. */
public record CreateRoute(
        Services services,
        Containers containers,
        ImageCatalog images,
        NetworkRoutes networks,
        VolumeRoutes volumes,
        Reapers reapers) {
    private record Created(String id, List<String> warnings) {}

    public void addTo(Router router) {
        router.add("POST /containers/create", this::create);
    }

    private void create(Exchange exchange, String nothing) throws IOException {
        String platform = exchange.query().text("platform");
        Fields request = exchange.fields();
        String name = exchange.query().text("name").replaceFirst("^/", "");
        String reference = request.text("Image");
        DockerImage image = images.get(reference, Platforms.orOwn(platform));
        List<String> warnings = new ArrayList<>(services.settings().refresh());
        VmSpec spec = read(request, DockerImage.shorten(reference), name, image, warnings);
        spec = spec.withMachine(spec.machine().withArchitecture(Platforms.parse(platform)));
        request.refuseTheRest();
        containers.requireFree(name);
        MountOptions.createSources(Extras.of(spec).sent());
        String snapshot = image.snapshot();
        Vm vm;
        if (snapshot != null) {
            vm = services.snapshots().createClone(snapshot, spec);
        } else if (ImageCatalog.isReaper(reference)) {
            vm = create(Reapers.standIn(spec), warnings);
            reapers.watch(vm);
        } else {
            vm = create(spec, warnings);
        }
        exchange.reply(201, new Created(vm.info().id(), warnings));
    }

    private Vm create(VmSpec spec, List<String> warnings) {
        Map<String, Map<String, String>> labels =
                MountOptions.volumeLabels(Extras.of(spec).sent().mounts());
        try (Undo undo = new Undo()) {
            for (MountSpec mount : spec.mounts()) {
                String name = mount.source();
                if (mount instanceof MountSpec.Volume
                        && !mount.anonymous()
                        && volumes.createIfMissing(name, labels.getOrDefault(name, Map.of()), true)) {
                    undo.add(() -> services.volumes().remove(name, false));
                }
            }
            Vm vm = services.vms().create(spec, services.caller(collectingInto(warnings)));
            undo.keep();
            return vm;
        }
    }

    private VmSpec read(Fields request, String reference, String name, DockerImage image, List<String> warnings) {
        Fields host = request.object("HostConfig");
        if (ImageCatalog.isReaper(reference)) {
            // Those are Docker's socket, which its stand-in does without.
            host.ignore("Binds", "Mounts");
        }
        List<String> entrypoint = request.has("Entrypoint") ? request.texts("Entrypoint") : null;
        if (List.of("").equals(entrypoint)) {
            entrypoint = List.of();
        }
        List<String> exposed = Stream.concat(
                        request.keys("ExposedPorts").stream(), image.config().exposedPorts().stream())
                .map(port -> port.contains("/") ? port : port + "/tcp")
                .distinct()
                .toList();
        Extras extras = new Extras(
                (entrypoint == null ? image.config().entrypoint() : entrypoint).size(),
                exposed,
                request.flag("AttachStdin"),
                request.flag("StdinOnce"),
                request.text("StopSignal"),
                SentFields.read(request, host));
        // docker-py sends it here, where Docker does not read it.
        request.ignore("Runtime", "ArgsEscaped", "name", "platform", "authConfig");
        HostOptions.checkTheUnchangeable(host);
        NetworkOptions network = NetworkOptions.read(request, host, networks);
        extras = extras.withSent(extras.sent().withDriverOptions(network.driverOptions()));
        Map<String, String> labels = request.textsByKey("Labels");
        ProcessSpec process = process(
                request,
                image.config().environment(),
                request.flag("OpenStdin"),
                host.size("ConsoleSize"),
                host.flag("Privileged"));
        return VmSpec.of(reference, process)
                .with()
                .name(name)
                .hostname(request.text("Hostname"))
                .labels(labels)
                .annotations(extras.asAnnotations())
                .ports(NetworkOptions.ports(
                        host, extras.sent().publishAll() ? exposed : List.of(), PortSyntax.firstFree(services.vms())))
                .machine(HostOptions.machine(host).withBackends(VmSpec.Backends.DEFAULTS.withNetwork(network.mode())))
                .workload(VmSpec.Workload.DEFAULTS
                        .withEntrypoint(entrypoint)
                        .withProcess(process)
                        .withInit(host.flag("Init"))
                        .withHealth(HealthOptions.read(request.object("Healthcheck"))))
                .security(HostOptions.security(host, warnings))
                .mounts(MountOptions.read(request, host, labels, containers))
                .network(network.spec())
                .lifecycle(VmSpec.Lifecycle.DEFAULTS
                        .withRemoveOnExit(host.flag("AutoRemove"))
                        .withRestart(HostOptions.restart(host).orElse(RestartPolicy.NEVER))
                        .withStopSignal(extras.stopSignal().isEmpty() ? 0 : Signals.parse(extras.stopSignal()))
                        .withStopTimeout(
                                request.has("StopTimeout")
                                        ? LifeRoutes.grace(
                                                Math.clamp(request.number("StopTimeout"), -1, Integer.MAX_VALUE))
                                        : null))
                .build();
    }

    /** A variable with no value is one that the client did not have, and removes one that would be inherited. */
    static ProcessSpec process(
            Fields request, List<String> inherited, boolean input, TerminalSize size, boolean privileged) {
        return new ProcessSpec(
                request.texts("Cmd"),
                request.texts("Env").stream()
                        .filter(entry -> entry.indexOf('=') > 0
                                || inherited.stream().anyMatch(had -> had.startsWith(entry + "=")))
                        .toList(),
                request.text("WorkingDir"),
                request.text("User"),
                request.flag("Tty") ? size : null,
                input,
                privileged);
    }

    private static Progress collectingInto(List<String> warnings) {
        return new Progress() {
            @Override
            public synchronized void notice(String line) {
                warnings.add(line);
            }

            @Override
            public void advance(String task, long doneBytes, long totalBytes) {}
        };
    }
}
