package dev.ramet.core.internal.host;

import dev.ramet.api.Availability;
import dev.ramet.api.Plugin;
import dev.ramet.api.RametException;
import dev.ramet.api.vm.PluginOption;
import dev.ramet.api.vm.VmSpec;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The plug-ins of one kind.
 *
 * @param ranked best first
 * @param configured what {@code auto} stands for; if that is {@code auto} too, the best that is available
 */
public record Choice<T extends Plugin>(String kind, List<T> ranked, String configured, Providers providers) {
    /** The same plug-ins, as these options adjust them. */
    public Choice<T> with(List<PluginOption> options) {
        return options.isEmpty()
                ? this
                : new Choice<>(
                        kind,
                        ranked.stream()
                                .map(plugin -> Adjustments.apply(plugin, options))
                                .toList(),
                        configured,
                        providers);
    }

    /** The same plug-ins, as they serve this machine. */
    public Choice<T> with(VmSpec.Machine machine) {
        return new Choice<>(
                kind,
                ranked.stream()
                        .map(plugin -> Adjustments.apply(plugin, machine))
                        .toList(),
                configured,
                providers);
    }

    /** Only those that pass the test, unless none does. */
    Choice<T> preferring(Predicate<T> test) {
        List<T> passing = ranked.stream().filter(test).toList();
        return passing.isEmpty() ? this : new Choice<>(kind, passing, configured, providers);
    }

    /** The plug-in of an existing VM, whether or not it could start a new one. */
    public T named(String name) {
        return ranked.stream()
                .filter(plugin -> plugin.name().equals(name))
                .findFirst()
                .orElseThrow(() -> RametException.unavailable(providers
                        .bundleOf(kind, name)
                        // Its bundle may run, and the settings that defined it be gone.
                        .filter(bundle -> ranked.stream()
                                .noneMatch(other -> Providers.bundleOf(other).equals(Optional.of(bundle))))
                        .map(bundle ->
                                "the %s %s needs the bundle %s, which is not running; start it, or put it back in the plug-in folder"
                                        .formatted(kind, name, bundle))
                        .orElseGet(() -> "no running bundle provides the %s plug-in \"%s\"; %s"
                                .formatted(
                                        kind,
                                        name,
                                        ranked.isEmpty() ? "see \"ramet plugins\"" : "there is: " + names()))));
    }

    /** The plug-in that the request, or failing that the settings, name. */
    public Optional<T> demanded(String requested) {
        String name = requested.equals(VmSpec.Backends.AUTO) ? configured : requested;
        return name.equals(VmSpec.Backends.AUTO) && !ranked.isEmpty() ? Optional.empty() : Optional.of(named(name));
    }

    /** Whether a plug-in has this name, or had it before its bundle went. */
    public boolean knows(String name) {
        return ranked.stream().anyMatch(plugin -> plugin.name().equals(name))
                || providers.bundleOf(kind, name).isPresent();
    }

    public String names() {
        return ranked.stream().map(Plugin::name).distinct().collect(Collectors.joining(", "));
    }

    /** The available plug-ins that a request allows, best first. If there is none, throws every reason. */
    public List<T> candidates(String requested) {
        List<T> allowed = demanded(requested).map(List::of).orElse(ranked);
        List<T> available = allowed.stream()
                .filter(plugin -> plugin.availability() instanceof Availability.Available)
                .toList();
        if (available.isEmpty()) {
            throw RametException.unavailable(allowed.stream()
                    .map(Plugin::availability)
                    .flatMap(found -> found instanceof Availability.Unavailable(String reason, String fix)
                            ? Stream.of(reason + "\nFix: " + fix)
                            : Stream.empty())
                    .collect(Collectors.joining("\n")));
        }
        return available;
    }

    public T choose(String requested) {
        return candidates(requested).getFirst();
    }
}
