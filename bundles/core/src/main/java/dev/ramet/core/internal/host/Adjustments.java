package dev.ramet.core.internal.host;

import dev.ramet.api.Adjustable;
import dev.ramet.api.Architecture;
import dev.ramet.api.CrossArchitecture;
import dev.ramet.api.Plugin;
import dev.ramet.api.RametException;
import dev.ramet.api.vm.PluginOption;
import dev.ramet.api.vm.VmSpec;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Gives plug-ins a VM's {@code --opt} values, and its architecture. */
public final class Adjustments {
    private Adjustments() {}

    /** The plug-in itself, unless an option names it. Of two values for one key, the later counts. */
    @SuppressWarnings("unchecked") // It is of the same class.
    public static <T extends Plugin> T apply(T plugin, List<PluginOption> options) {
        Set<String> keys = plugin instanceof Adjustable able ? able.optionKeys() : Set.of();
        Map<String, String> values = new HashMap<>();
        for (PluginOption option : options) {
            if (option.plugin().equals(plugin.name())) {
                if (!keys.contains(option.key())) {
                    throw RametException.invalid("%s has no option %s; it takes %s"
                            .formatted(
                                    plugin.name(),
                                    option.key(),
                                    keys.isEmpty() ? "none" : String.join(", ", new TreeSet<>(keys))));
                }
                values.put(option.key(), option.value());
            }
        }
        return values.isEmpty()
                ? plugin
                : (T) plugin.getClass().cast(((Adjustable) plugin).adjusted(Map.copyOf(values)));
    }

    /** With the machine's options, and for its architecture if the plug-in can serve another than the host's. */
    @SuppressWarnings("unchecked") // It is of the same class.
    static <T extends Plugin> T apply(T plugin, VmSpec.Machine machine) {
        T adjusted = apply(plugin, machine.backends().options());
        return machine.guestArchitecture() != Architecture.HOST && adjusted instanceof CrossArchitecture able
                ? (T) plugin.getClass().cast(able.forGuestsOf(machine.guestArchitecture()))
                : adjusted;
    }

    static boolean servesArchitecture(Plugin plugin, VmSpec.Machine machine) {
        return machine.guestArchitecture() == Architecture.HOST || plugin instanceof CrossArchitecture;
    }

    /** Refuses an option that none of these plug-ins takes. */
    public static void requireTaken(List<PluginOption> options, List<? extends Plugin> plugins) {
        List<String> names = plugins.stream().map(Plugin::name).toList();
        for (PluginOption option : options) {
            if (!names.contains(option.plugin())) {
                throw RametException.invalid(
                        "--opt %s names none of this VM's plug-ins: %s".formatted(option, String.join(", ", names)));
            }
        }
        plugins.forEach(plugin -> apply(plugin, options));
    }
}
