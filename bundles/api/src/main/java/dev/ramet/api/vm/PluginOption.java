package dev.ramet.api.vm;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.RametException;
import java.util.Locale;

/** A setting of one plug-in, for one VM and its clones. See {@link dev.ramet.api.Adjustable}. */
public record PluginOption(String plugin, String key, String value) {
    public PluginOption {
        key = key.toLowerCase(Locale.ROOT);
        requireNonNull(plugin);
        requireNonNull(value);
    }

    /** Reads {@code PLUGIN.KEY=VALUE}. */
    public static PluginOption parse(String text) {
        int equals = text.indexOf('=');
        int dot = text.lastIndexOf('.', equals);
        if (dot < 1 || equals < dot + 2) {
            throw RametException.invalid("\"" + text + "\" is not PLUGIN.KEY=VALUE, such as overlay.disk_gib=4");
        }
        return new PluginOption(text.substring(0, dot), text.substring(dot + 1, equals), text.substring(equals + 1));
    }

    @Override
    public String toString() {
        return plugin + "." + key + "=" + value;
    }
}
