package dev.ramet.docker.internal.container;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.Vms;
import dev.ramet.docker.internal.http.DockerError;
import java.util.List;

/** Finds containers. */
public record Containers(Vms vms) {
    Container get(String nameOrId) {
        try {
            return Container.of(vms.get(nameOrId.replaceFirst("^/", "")));
        } catch (RametException e) {
            throw DockerError.missing("No such container: " + nameOrId);
        }
    }

    void requireFree(String name) {
        vms.list().stream()
                .map(Vm::info)
                .filter(vm -> vm.name().equals(name))
                .findFirst()
                .ifPresent(vm -> {
                    throw DockerError.conflict(
                            "Conflict. The container name \"/%s\" is already in use by container \"%s\""
                                    .formatted(name, vm.id()));
                });
    }

    /** Newest first. */
    List<Container> list() {
        return vms.list().reversed().stream().map(Container::of).toList();
    }
}
