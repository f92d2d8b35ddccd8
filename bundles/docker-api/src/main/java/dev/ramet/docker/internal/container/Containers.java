package dev.ramet.docker.internal.container;

import dev.ramet.api.RametException;
import dev.ramet.api.service.Event;
import dev.ramet.api.service.Events;
import dev.ramet.api.service.Vms;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmInfo;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Finds containers. */
public record Containers(Vms vms, Events events) {
    Container get(String nameOrId) {
        try {
            return Container.of(vms.get(nameOrId.replaceFirst("^/", "")));
        } catch (RametException e) {
            // Clients take "not found" for "gone already", which an id that fits several containers is not.
            throw e.kind() == RametException.Kind.NOT_FOUND
                    ? RametException.notFound("No such container: " + nameOrId)
                    : e;
        }
    }

    /** Adds an event for what a client has asked of it. */
    void announce(Container container, String action) {
        announce(container, action, Map.of());
    }

    void announce(Container container, String action, Map<String, String> attributes) {
        VmInfo vm = container.info();
        Map<String, String> all = new HashMap<>(vm.labels());
        all.putAll(attributes);
        events.add(Event.Kind.REQUEST, vm.name(), vm.id(), action, new Event.Subject(vm.image(), vm.snapshot(), all));
    }

    void requireFree(String name) {
        vms.list().stream()
                .map(Vm::info)
                .filter(vm -> vm.name().equals(name))
                .findFirst()
                .ifPresent(vm -> {
                    throw RametException.conflict(
                            "Conflict. The container name \"/%s\" is already in use by container \"%s\""
                                    .formatted(name, vm.id()));
                });
    }

    /** Newest first. */
    List<Container> list() {
        return vms.list().reversed().stream().map(Container::of).toList();
    }
}
