package dev.ramet.http.internal.v1;

import dev.ramet.api.Progress;
import dev.ramet.api.group.Lease;
import dev.ramet.api.network.Destination;
import dev.ramet.api.network.Egress;
import dev.ramet.api.vm.Vm;
import dev.ramet.support.http.Cursors;
import dev.ramet.support.service.FirstMade;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Lists, changes and removes VMs. */
final class VmRoutes {
    private static final int MAX_FILTERS = 64;

    record Reset(@Nullable String snapshot) {}

    private record VmChange(@Nullable Integer ttlSeconds) {}

    private record Policy(@Nullable String egress, List<String> allow) {}

    private VmRoutes() {}

    static void addTo(Routes routes) {
        routes.on("GET /vms?label&usage&limit&after", VmRoutes::list);
        routes.on("GET /vms/{vm}", call -> call.reply(200, VmView.of(call.vm())));
        routes.on("PATCH /vms/{vm}", call -> {
            Lease lease = Bodies.lease(
                    Bodies.required("ttl_seconds", call.body(VmChange.class).ttlSeconds()), null);
            change(
                    call,
                    vm -> vm.setTerm(call.tenant().termOf(lease.timeToLive()).or(vm.term())));
        });
        routes.on("PUT /vms/{vm}/egress", call -> {
            Policy asked = call.body(Policy.class);
            Egress egress = Egress.of(
                    Bodies.required("egress", asked.egress()),
                    asked.allow().stream().map(Destination::parse).toList());
            change(call, vm -> call.tenant().setEgress(vm, egress));
        });
        routes.on("DELETE /vms/{vm}?force", call -> {
            if (call.flag("force")) {
                call.vm().forceRemove(Duration.ZERO, true);
            } else {
                call.vm().remove(true);
            }
            call.exchange().reply(204);
        });
        routes.on("POST /vms/{vm}/start", call -> letRun(call, vm -> vm.start(Progress.SILENT)));
        routes.on("POST /vms/{vm}/unpause", call -> letRun(call, Vm::unpause));
        routes.on(
                "POST /vms/{vm}/stop",
                call -> change(call, vm -> vm.stop(vm.spec().lifecycle().grace())));
        routes.on("POST /vms/{vm}/pause", call -> change(call, Vm::pause));
        routes.on("POST /vms/{vm}/reset", call -> {
            String snapshot = call.body(Reset.class).snapshot();
            call.reply(200, VmView.of(call.tenant().reset(call.vm(), snapshot)));
        });
    }

    private static void list(Call call) throws IOException {
        List<String> wanted = call.texts("label");
        Bodies.within("the number of labels", wanted.size(), 0, MAX_FILTERS);
        boolean measures = call.flag("usage");
        Page.reply(
                call,
                call.tenant().vms().stream().filter(vm -> wanted.stream().allMatch(label -> has(vm, label))),
                vm -> {
                    FirstMade first = FirstMade.of(vm.info());
                    return Cursors.byAge(first.created(), first.id());
                },
                vm -> VmView.of(vm.info(), measures ? vm.usage() : null));
    }

    /** A key alone matches any value. */
    private static boolean has(Vm vm, String label) {
        String[] parts = label.split("=", 2);
        String value = vm.spec().labels().get(parts[0]);
        return value != null && (parts.length == 1 || parts[1].equals(value));
    }

    private static void letRun(Call call, Consumer<Vm> action) throws IOException {
        call.tenant().requireDisk();
        change(call, action);
    }

    private static void change(Call call, Consumer<Vm> action) throws IOException {
        Vm vm = call.vm();
        action.accept(vm);
        call.reply(200, VmView.of(vm));
    }
}
