package dev.ramet.docker.internal.container;

import dev.ramet.api.RametException;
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

    /** Newest first. */
    List<Container> list() {
        return vms.list().reversed().stream().map(Container::of).toList();
    }
}
