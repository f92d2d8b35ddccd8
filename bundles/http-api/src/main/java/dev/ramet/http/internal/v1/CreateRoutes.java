package dev.ramet.http.internal.v1;

import dev.ramet.api.Caller;
import dev.ramet.api.Home;
import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.client.SettingsFiles;
import dev.ramet.api.group.GroupInfo;
import dev.ramet.api.group.Lease;
import dev.ramet.api.network.Egress;
import dev.ramet.api.service.Vms;
import dev.ramet.api.snapshot.CloneSpec;
import dev.ramet.api.vm.Term;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.support.Json;
import dev.ramet.support.NameLocks;
import dev.ramet.support.Terms;
import dev.ramet.support.Undo;
import dev.ramet.support.service.Tenant;
import dev.ramet.support.service.Tenants;
import dev.ramet.support.syntax.PortSyntax;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Runs, clones and forks. A request's key is a label of the VMs that it makes, so a retry finds them even after a crash. */
record CreateRoutes(Vms vms, SettingsFiles settings, Home home, NameLocks keys) {
    static final Duration HEALTH_TIMEOUT = Duration.ofMinutes(5);
    private static final String REQUEST_LABEL = VmSpec.REQUEST_LABELS + "request";
    private static final int MAX_FORKS = 100;
    private static final int MAX_LABEL_CHARACTERS = 64 << 10;

    private record NewForks(
            @Nullable Integer count,
            Map<String, String> labels,
            @Nullable Integer ttlSeconds,
            @Nullable Integer ownerPid) {}

    void addTo(Routes routes) {
        routes.on("POST /vms", this::create);
        routes.on("POST /vms/{vm}/forks", this::fork);
    }

    private void create(Call call) throws IOException {
        NewVm asked = call.body(NewVm.class);
        if (asked.name() != null || asked.ownerPid() != null) {
            call.requireOwner("give a VM a name or an owner_pid");
        }
        if ("".equals(asked.name())) {
            throw RametException.invalid("name is empty; leave it out");
        }
        // The tenant would take that for no choice, and narrow it.
        if (asked.policy().equals(Optional.of(Egress.OPEN))
                && call.tenant().limits().filter(token -> token.egress().deny()).isPresent()) {
            throw RametException.forbidden("this token's VMs may not have the egress \"allow\"");
        }
        settings.refresh();
        Lease lease = Bodies.lease(asked.ttlSeconds(), asked.ownerPid());
        Term term = call.tenant().termOf(lease.timeToLive()).or(Terms.of(new Lease(null, lease.ownerPid())));
        call.replyCreated(progress -> {
            try (NameLocks.Hold _ = holdKey(call)) {
                Vm vm = once(
                                call,
                                asked,
                                1,
                                asked.labels(),
                                labels -> make(call.tenant(), asked, labels, term, progress))
                        .getFirst();
                if (asked.awaitsHealth()) {
                    awaitHealth(vm);
                }
                return VmView.of(vm);
            }
        });
    }

    private List<Vm> make(Tenant tenant, NewVm asked, Map<String, String> labels, Term term, Progress progress) {
        PortSyntax.Chooser chooser = PortSyntax.firstFree(vms);
        return asked.snapshot() != null
                ? tenant.clone(
                        asked.snapshot(),
                        asked.toCloneSpec(chooser).withLabels(labels).withTerm(term))
                : List.of(tenant.run(
                        asked.toSpec(chooser).withLabels(labels),
                        term,
                        new Caller(home.state(), System.getenv(), progress)));
    }

    private static void awaitHealth(Vm vm) {
        try (Undo undo = new Undo()) {
            undo.add(() -> vm.forceRemove(Duration.ZERO, true));
            vm.awaitHealthy(HEALTH_TIMEOUT);
            undo.keep();
        }
    }

    private void fork(Call call) throws IOException {
        NewForks asked = call.body(NewForks.class);
        if (asked.ownerPid() != null) {
            call.requireOwner("give a fork an owner_pid");
        }
        Lease lease = Bodies.lease(asked.ttlSeconds(), asked.ownerPid());
        Term expiry =
                lease.timeToLive() == null ? Term.UNLIMITED : call.tenant().termOf(lease.timeToLive());
        CloneSpec spec = CloneSpec.of(Bodies.within("count", asked.count(), 1, MAX_FORKS, 1))
                .withTerm(expiry.or(Terms.of(new Lease(null, lease.ownerPid()))));
        try (NameLocks.Hold _ = holdKey(call)) {
            List<Vm> forks = once(
                    call,
                    asked,
                    spec.count(),
                    asked.labels(),
                    labels -> call.tenant().fork(call.vm(), spec.withLabels(labels)));
            call.reply(201, new Page<>(forks.stream().map(VmView::of).toList(), null));
        }
    }

    /** A retry waits for an earlier try that is still under way, and may yet undo what it has made. */
    private NameLocks.Hold holdKey(Call call) {
        return keys.take(call.idempotencyKey().stream().toList());
    }

    /** Makes VMs with these labels, unless an earlier request with the same key has. */
    private static List<Vm> once(
            Call call,
            Object request,
            int count,
            Map<String, String> askedLabels,
            Function<Map<String, String>, List<Vm>> make) {
        requireSound(askedLabels);
        Optional<String> key = call.idempotencyKey();
        if (key.isEmpty()) {
            return make.apply(askedLabels);
        }
        String digest = Call.digest(call.name() + Json.MAPPER.valueToTree(request));
        List<Vm> earlier = call.tenant().vms().stream()
                .filter(vm -> key.get().equals(vm.spec().labels().get(Tenants.KEY_LABEL)))
                .toList();
        if (earlier.stream().anyMatch(vm -> !digest.equals(vm.spec().labels().get(REQUEST_LABEL)))) {
            throw RametException.conflict("that Idempotency-Key was used for another request");
        }
        if (earlier.size() == count) {
            return earlier;
        }
        if (!earlier.isEmpty()) {
            throw RametException.conflict("only %d of the VMs that this request made are left: %s"
                    .formatted(
                            earlier.size(),
                            earlier.stream().map(vm -> vm.info().name()).collect(Collectors.joining(", "))));
        }
        Map<String, String> labels = new HashMap<>(askedLabels);
        labels.putAll(Map.of(Tenants.KEY_LABEL, key.get(), REQUEST_LABEL, digest));
        return make.apply(labels);
    }

    /** With those of Ramet or Compose, a VM could pass for another tenant's, or for a member of a group. */
    private static void requireSound(Map<String, String> labels) {
        Bodies.within("the length of all labels", labels.toString().length(), 0, MAX_LABEL_CHARACTERS);
        for (String key : labels.keySet()) {
            if (key.isEmpty() || key.startsWith("ramet.") || key.startsWith(GroupInfo.COMPOSE_LABELS)) {
                throw RametException.invalid(
                        "a label's key must not be empty, or begin with ramet. or " + GroupInfo.COMPOSE_LABELS);
            }
        }
    }
}
