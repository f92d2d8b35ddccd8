package dev.ramet.core.internal.lifecycle;

import dev.ramet.api.RametException;
import dev.ramet.api.service.Event;
import dev.ramet.core.internal.events.EventLog;
import dev.ramet.core.internal.model.Names;
import dev.ramet.core.internal.model.VmCell;
import dev.ramet.core.internal.model.VmRecord;
import dev.ramet.core.internal.network.NetworkStore;
import dev.ramet.support.Undo;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Finds this home's VMs by name, and announces which come and go. */
@Component(service = VmTable.class)
public final class VmTable {
    private final EventLog events;
    private final NetworkStore networks;

    /** With those of VMs that are still being made. */
    private final Set<String> names = ConcurrentHashMap.newKeySet();

    private final Map<String, ManagedVm> byName = new ConcurrentHashMap<>();
    private final List<Consumer<VmRecord>> removalListeners = new CopyOnWriteArrayList<>();

    @Activate
    public VmTable(@Reference EventLog events, @Reference NetworkStore networks) {
        this.events = events;
        this.networks = networks;
    }

    /** By name, id or unambiguous id prefix. */
    public ManagedVm get(String nameOrId) {
        ManagedVm named = byName.get(nameOrId);
        if (named != null) {
            return named;
        }
        List<ManagedVm> matches = all().stream()
                .filter(vm -> !nameOrId.isEmpty() && vm.record().id().startsWith(nameOrId))
                .toList();
        return switch (matches.size()) {
            case 0 ->
                throw RametException.notFound(
                        "no VM has the name or id \"" + nameOrId + "\"; \"ramet ls -a\" lists them");
            case 1 -> matches.getFirst();
            default ->
                throw RametException.invalid("\"" + nameOrId + "\" could be any of: "
                        + matches.stream().map(vm -> vm.record().name()).collect(Collectors.joining(", ")));
        };
    }

    /** Oldest first. */
    public List<ManagedVm> all() {
        // One that is being renamed has two entries.
        return byName.values().stream()
                .distinct()
                .sorted(Comparator.comparing(vm -> vm.record().created()))
                .toList();
    }

    public void requireFree(String name) {
        if (names.contains(Names.requireValid(name))) {
            throw nameTaken(name);
        }
    }

    /** The listener is told of each removal until the result is closed. */
    public AutoCloseable onRemoval(Consumer<VmRecord> listener) {
        removalListeners.add(listener);
        return () -> removalListeners.remove(listener);
    }

    void claimName(String name, Undo undo) {
        if (!names.add(name)) {
            throw nameTaken(name);
        }
        undo.add(() -> names.remove(name));
    }

    void add(ManagedVm vm, VmCell cell) {
        cell.observe((record, event) -> announce(record, event.kind(), event.detail()));
        networks.promise(vm.record().id(), vm.record().resolved().network().joins());
        names.add(vm.record().name());
        byName.put(vm.record().name(), vm);
    }

    /** Reserves the name, has the VM store it, and then gives up the old one. */
    void rename(ManagedVm vm, String name, Runnable store) {
        String old = vm.record().name();
        try (Undo undo = new Undo()) {
            claimName(Names.requireValid(name), undo);
            store.run();
            undo.keep();
        }
        byName.put(name, vm);
        byName.remove(old);
        names.remove(old);
        announce(vm.record(), Event.Kind.RENAME, old);
    }

    void forget(VmRecord vm) {
        ManagedVm known = byName.get(vm.name());
        if (known != null && known.record().id().equals(vm.id()) && byName.remove(vm.name(), known)) {
            names.remove(vm.name());
            networks.forget(vm.id());
            announce(vm, Event.Kind.REMOVE, "");
            removalListeners.forEach(listener -> listener.accept(vm));
        }
    }

    void announce(VmRecord vm, Event.Kind kind, String detail) {
        events.add(kind, vm.name(), vm.id(), detail, Event.Subject.of(vm.info()));
    }

    private static RametException nameTaken(String name) {
        return RametException.conflict("the name " + name + " is in use; choose another, or \"ramet rm " + name + "\"");
    }
}
