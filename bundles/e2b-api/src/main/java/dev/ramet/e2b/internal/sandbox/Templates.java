package dev.ramet.e2b.internal.sandbox;

import static java.util.Objects.requireNonNullElse;

import dev.ramet.api.Caller;
import dev.ramet.api.Home;
import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.network.Egress;
import dev.ramet.api.service.Images;
import dev.ramet.api.snapshot.CloneSpec;
import dev.ramet.api.snapshot.SnapshotInfo;
import dev.ramet.api.vm.HealthSpec;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.support.service.MovableSandboxes;
import dev.ramet.support.service.Tenant;
import dev.ramet.support.service.TokenSpec;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Starts a sandbox's VM from a template, which is a snapshot or else an image. */
public final class Templates {
    /** What the clients ask for when their user names none. */
    private static final String DEFAULT = "base";

    /** Takes the place of an image's own command, which may end at once. */
    private static final List<String> IDLE = List.of("sleep", Integer.toString(Integer.MAX_VALUE));

    private static final int MAX_REMEMBERED = 256;

    /** A VM that runs. */
    record Started(Vm vm, Guest guest) {}

    private final Images images;
    private final Caller caller;

    /** By snapshot, so that a clone from a pool need not be asked. Each is learnt from a clone that no client has touched. */
    private final Map<SnapshotInfo, Guest> guests = new ConcurrentHashMap<>();

    public Templates(Images images, Home home) {
        this.images = images;
        caller = new Caller(home.state(), Map.of(), Progress.SILENT);
    }

    /** A paused sandbox's snapshot is none. */
    public static Optional<SnapshotInfo> findSnapshot(Tenant tenant, String name) {
        return tenant.findSnapshot(name).filter(Templates::isTemplate);
    }

    public static boolean isTemplate(SnapshotInfo snapshot) {
        return snapshot.origin() == SnapshotInfo.Origin.USER
                && !snapshot.name().startsWith(MovableSandboxes.PAUSE_TAGS);
    }

    /** The VM gets the longest term that the tenant may give, so that a slow start does not use up the sandbox's time. */
    Started start(Tenant tenant, Sandbox sandbox, Launch launch) {
        return findSnapshot(tenant, sandbox.settings().template())
                .map(snapshot -> clone(tenant, sandbox, launch, snapshot))
                .orElseGet(() -> run(tenant, sandbox, launch));
    }

    static CloneSpec cloneSpec(Tenant tenant, String name, int count) {
        return CloneSpec.of(count).withName(name).withTerm(tenant.termOf(null));
    }

    private Started clone(Tenant tenant, Sandbox sandbox, Launch launch, SnapshotInfo snapshot) {
        if ((launch.cpus() != 0 && launch.cpus() != snapshot.cpus())
                || (launch.memoryMib() != 0 && launch.memoryMib() != snapshot.memoryMib())) {
            throw RametException.unsupported(
                    "cpuCount and memoryMB cannot differ from those of the snapshot %s, which are %d and %d"
                            .formatted(snapshot.name(), snapshot.cpus(), snapshot.memoryMib()));
        }
        CloneSpec spec = cloneSpec(tenant, sandbox.vm(), 1)
                .withEnvironment(launch.environment())
                .withEgress(launch.egress());
        Vm vm = tenant.clone(snapshot.name(), spec).getFirst();
        Guest guest = guests.get(snapshot);
        if (guest == null) {
            guest = Guest.of(vm);
            if (guests.size() >= MAX_REMEMBERED) {
                guests.clear();
            }
            guests.put(snapshot, guest);
        }
        return new Started(vm, guest);
    }

    private Started run(Tenant tenant, Sandbox sandbox, Launch launch) {
        String image = sandbox.settings().template();
        if (image.equals(DEFAULT)) {
            requireStoredDefault();
        }
        VmSpec plain = VmSpec.of(image, ProcessSpec.of(List.of()).withEnvironment(launch.environment()));
        VmSpec spec = plain.with()
                .name(sandbox.vm())
                .machine(plain.machine().withCpus(launch.cpus()).withMemoryMib(launch.memoryMib()))
                .workload(plain.workload()
                        .withEntrypoint(IDLE)
                        .withInit(true)
                        .withHealth(HealthSpec.of(HealthSpec.Kind.NONE, List.of())))
                .network(plain.network().withEgress(requireNonNullElse(launch.egress(), usualEgress(tenant))))
                .build();
        Vm vm = tenant.run(spec, tenant.termOf(null), caller);
        return new Started(vm, Guest.of(vm));
    }

    /** In E2B's cloud a sandbox reaches the internet, and nobody's private network. */
    private static Egress usualEgress(Tenant tenant) {
        return tenant.limits()
                .map(TokenSpec::egress)
                .filter(widest -> !Egress.PUBLIC.isWithin(widest))
                .orElse(Egress.PUBLIC);
    }

    /** Docker Hub has no image of that name, and its refusal would not say what to do. */
    private void requireStoredDefault() {
        try {
            images.get(DEFAULT);
        } catch (RametException e) {
            throw e.kind() != RametException.Kind.NOT_FOUND
                    ? e
                    : RametException.notFound("there is no template \"base\" for this key; name an image or a snapshot,"
                            + " or make it with \"ramet pull python:3 && ramet tag python:3 base\"");
        }
    }
}
