package dev.ramet.core.internal.host;

import dev.ramet.api.Availability;
import dev.ramet.api.Plugin;
import dev.ramet.api.RametException;
import dev.ramet.api.vm.VmSpec;
import java.util.List;
import java.util.stream.Collectors;

/**
 * The plug-ins of one kind.
 *
 * @param ranked best first
 * @param configured what {@code auto} stands for; if that is {@code auto} too, the best that is available
 */
public record Choice<T extends Plugin>(String kind, List<T> ranked, String configured) {
    /** The plug-in of an existing VM, whether or not it could start a new one. */
    public T named(String name) {
        return ranked.stream()
                .filter(plugin -> plugin.name().equals(name))
                .findFirst()
                .orElseThrow(() -> {
                    String present =
                            ranked.stream().map(Plugin::name).distinct().collect(Collectors.joining(", "));
                    return new RametException("no running bundle provides the %s plug-in \"%s\"; %s"
                            .formatted(
                                    kind, name, present.isEmpty() ? "see \"ramet plugins\"" : "there is: " + present));
                });
    }

    /** The available plug-ins that a request allows, best first. If there is none, throws the best one's reason. */
    public List<T> candidates(String requested) {
        String name = requested.equals(VmSpec.Backends.AUTO) ? configured : requested;
        List<T> allowed = name.equals(VmSpec.Backends.AUTO) && !ranked.isEmpty() ? ranked : List.of(named(name));
        List<T> available = allowed.stream()
                .filter(plugin -> plugin.availability() instanceof Availability.Available)
                .toList();
        if (available.isEmpty()) {
            allowed.getFirst().availability().require();
            return allowed;
        }
        return available;
    }

    public T choose(String requested) {
        return candidates(requested).getFirst();
    }
}
