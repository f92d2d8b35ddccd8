package dev.ramet.docker.internal.container;

import dev.ramet.api.RametException;
import dev.ramet.api.service.Vms;
import dev.ramet.api.vm.Vm;
import java.util.List;

/** Finds containers. */
public record Containers(Vms vms) {
    Container get(String nameOrId) {
        try {
            return Container.of(vms.get(nameOrId.replaceFirst("^/", "")));
        } catch (RametException e) {
            throw RametException.notFound("No such container: " + nameOrId);
        }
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
