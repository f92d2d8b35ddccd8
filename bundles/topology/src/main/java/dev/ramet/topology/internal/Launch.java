package dev.ramet.topology.internal;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.Caller;
import dev.ramet.api.RametException;
import dev.ramet.api.group.GroupInfo;
import dev.ramet.api.group.GroupSpec;
import dev.ramet.api.group.Lease;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.vm.OutputReader;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.support.Cancellation;
import dev.ramet.support.Deadline;
import dev.ramet.support.OutputTail;
import dev.ramet.support.Parallel;
import dev.ramet.support.Terms;
import dev.ramet.support.Undo;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One {@code up}: every VM is made before any starts, and each starts once what it depends on is ready. */
final class Launch {
    private final Parts parts;
    private final GroupSpec spec;
    private final Duration patience;
    private final Caller caller;
    private final Map<String, Vm> vms = new ConcurrentHashMap<>();
    private final Map<String, CountDownLatch> started = new HashMap<>();

    Launch(Parts parts, GroupSpec spec, Duration patience, Caller caller) {
        this.parts = parts;
        this.spec = spec;
        this.patience = patience;
        this.caller = new Caller(spec.directory(), caller.environment(), caller.progress());
        spec.services().forEach(service -> started.put(service.name(), new CountDownLatch(1)));
    }

    GroupRecord run(boolean awaitHealth, Lease lease) {
        List<GroupSpec.Service> services = inStartingOrder();
        GroupRecord group = new GroupRecord(
                spec.name(),
                UUID.randomUUID().toString(),
                GroupInfo.Status.STARTING,
                Instant.now(),
                new Layout(spec.networks(), services.stream().map(this::member).toList()),
                spec.volumes(),
                spec.volumes().stream()
                        .filter(volume -> !parts.volumes().exists(volume))
                        .toList(),
                null,
                Terms.of(lease));
        try (Undo undo = new Undo()) {
            Layout layout = Addresses.assign(
                    new Layout(parts.begin(group, undo), group.layout().members()));
            for (int index = 0; index < services.size(); index++) {
                create(group, services.get(index), layout.members().get(index));
            }
            Parallel.forEach(services, services.size(), this::start);
            if (awaitHealth) {
                Parallel.forEach(
                        services,
                        services.size(),
                        service -> about(service.name(), () -> awaitSettled(service.name())));
            }
            parts.passOnTerm(group);
            GroupRecord up = parts.save(group.with(GroupInfo.Status.UP, layout));
            undo.keep();
            return up;
        }
    }

    private Layout.Member member(GroupSpec.Service service) {
        NetworkSpec network = service.vm().network();
        return new Layout.Member(
                service.name(),
                Objects.requireNonNullElse(service.vm().hostname(), service.name()),
                network.joins(),
                Stream.concat(
                                Stream.of(service.name(), Layout.vmName(spec.name(), service.name())),
                                network.aliases().stream())
                        .distinct()
                        .toList(),
                service.vm().ports(),
                service.stopGrace());
    }

    private List<GroupSpec.Service> inStartingOrder() {
        Map<String, GroupSpec.Service> ordered = new LinkedHashMap<>();
        for (List<GroupSpec.Service> left = new ArrayList<>(spec.services()); !left.isEmpty(); ) {
            GroupSpec.Service next = left.stream()
                    .filter(service ->
                            ordered.keySet().containsAll(service.dependsOn().keySet()))
                    .findFirst()
                    .orElseThrow(() -> new RametException("depends_on goes in a circle, or names no service, among "
                            + left.stream().map(GroupSpec.Service::name).collect(Collectors.joining(", "))));
            left.remove(next);
            ordered.put(next.name(), next);
        }
        if (ordered.isEmpty() || ordered.size() < spec.services().size()) {
            throw new RametException("a group has one or more services, each with a name of its own");
        }
        return List.copyOf(ordered.values());
    }

    private void create(GroupRecord group, GroupSpec.Service service, Layout.Member member) {
        VmSpec asked = service.vm();
        NetworkSpec network = asked.network();
        Map<String, String> labels = new HashMap<>(asked.labels());
        labels.putAll(group.labelsOf(service.name()));
        VmSpec vm = asked.named(Layout.vmName(spec.name(), service.name()), labels)
                .with(
                        new NetworkSpec(
                                network.ownCard(),
                                member.joinsIn(spec.name()),
                                member.aliases(),
                                network.ipv6(),
                                network.forwardLocalhost(),
                                network.egress(),
                                network.standIns()),
                        asked.ports());
        about(service.name(), () -> vms.put(service.name(), parts.vms().create(vm, caller)));
    }

    private void start(GroupSpec.Service service) {
        service.dependsOn().forEach((other, condition) -> about(other, () -> await(other, condition)));
        about(service.name(), () -> vm(service.name()).start(caller.progress()));
        requireNonNull(started.get(service.name())).countDown();
    }

    private void await(String service, GroupSpec.Condition condition) {
        try {
            requireNonNull(started.get(service)).await();
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        }
        Vm vm = vm(service);
        if (condition == GroupSpec.Condition.HEALTHY) {
            vm.awaitHealthy(patience);
            if (vm.info().health() == null) {
                throw new RametException("another waits for its health, but it has no healthcheck");
            }
        } else if (condition == GroupSpec.Condition.COMPLETED) {
            try (Deadline deadline = new Deadline(patience, () -> vm.stop(Duration.ZERO))) {
                int status = vm.awaitExit();
                if (status != 0) {
                    throw new RametException(
                            deadline.expired()
                                    ? "it did not complete within " + patience.toSeconds() + " s"
                                    : "it exited with status " + status);
                }
            }
        }
    }

    private void awaitSettled(String service) {
        Vm vm = vm(service);
        if (vm.info().status() == VmInfo.Status.EXITED) {
            await(service, GroupSpec.Condition.COMPLETED);
        } else {
            vm.awaitHealthy(patience);
        }
    }

    private Vm vm(String service) {
        return requireNonNull(vms.get(service));
    }

    /** The VM is about to be removed, so a failure takes the end of its output along. */
    private void about(String service, Runnable step) {
        try {
            step.run();
        } catch (RametException e) {
            Cancellation.rethrowIfCancelled(e);
            String tail = "";
            if (vms.containsKey(service)) {
                try (OutputReader log = vm(service).logs(false)) {
                    tail = OutputTail.of(log);
                }
            }
            throw new RametException("the service " + service + ": " + e.getMessage() + tail, e);
        }
    }
}
