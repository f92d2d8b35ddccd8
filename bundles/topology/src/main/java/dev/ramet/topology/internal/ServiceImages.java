package dev.ramet.topology.internal;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.Architecture;
import dev.ramet.api.Caller;
import dev.ramet.api.RametException;
import dev.ramet.api.build.Builder;
import dev.ramet.api.group.GroupSpec;
import dev.ramet.api.image.BuildSpec;
import dev.ramet.api.image.Image;
import dev.ramet.api.image.PullPolicy;
import dev.ramet.api.service.Images;
import dev.ramet.support.Cancellation;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** Gets the images of a group's services, each once: from the store, by a pull, or by a build. */
final class ServiceImages {
    private record Wanted(String name, Architecture architecture) {}

    private final GroupSpec spec;
    private final Images images;
    private final Supplier<Builder> builder;
    private final Caller caller;
    private final Map<Wanted, Image> provided = new HashMap<>();
    private final Set<String> building = new HashSet<>();

    ServiceImages(GroupSpec spec, Images images, Supplier<Builder> builder, Caller caller) {
        this.spec = spec;
        this.images = images;
        this.builder = builder;
        this.caller = new Caller(spec.directory(), caller.environment(), caller.progress());
    }

    /** In the project's folder. */
    Caller caller() {
        return caller;
    }

    Image of(GroupSpec.Service service) {
        String name = service.vm().image();
        Wanted wanted = new Wanted(name, service.vm().machine().guestArchitecture());
        Image image = provided.get(wanted);
        if (image == null) {
            image = makerOf(name).map(this::built).orElseGet(() -> resolve(service));
            provided.put(wanted, image);
        }
        return image;
    }

    private Image resolve(GroupSpec.Service service) {
        return images.resolve(
                service.vm().image(), service.pull(), service.vm().machine().guestArchitecture(), caller);
    }

    /** One service may run what another builds. */
    private Optional<GroupSpec.Service> makerOf(String image) {
        return spec.services().stream()
                .filter(service ->
                        service.source() != null && service.vm().image().equals(image))
                .findFirst();
    }

    /** Its name is not looked for in a registry unless that is asked for, since a stranger may have an image of that name. */
    private Image built(GroupSpec.Service service) {
        String name = service.vm().image();
        if (!service.rebuild()) {
            try {
                return service.pull() == PullPolicy.MISSING ? images.get(name) : resolve(service);
            } catch (RametException absent) {
                Cancellation.rethrowIfCancelled(absent);
            }
        }
        if (!building.add(name)) {
            throw RametException.invalid("its build needs its own image");
        }
        BuildSpec build = requireNonNull(service.source());
        build.contexts().values().stream()
                .filter(context -> context.startsWith(BuildSpec.FROM_IMAGE))
                .flatMap(context -> makerOf(context.substring(BuildSpec.FROM_IMAGE.length())).stream())
                .forEach(this::of);
        caller.progress().notice("Building " + name);
        return builder.get().build(build, caller);
    }
}
