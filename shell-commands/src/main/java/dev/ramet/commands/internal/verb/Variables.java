package dev.ramet.commands.internal.verb;

import dev.ramet.api.RametException;
import dev.ramet.support.TextFiles;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Collects {@code -e} and {@code --env-file} as Podman reads them: values are taken as they are, quotes and all. */
public final class Variables {
    private static final int MAX_FILE_BYTES = 1 << 20;

    private final Map<String, String> callers;
    private final List<String> entries = new ArrayList<>();

    public Variables(Map<String, String> callers) {
        this.callers = callers;
    }

    /** The entries that these options stand for. */
    public static List<String> of(List<String> options, Invocation invocation) {
        Variables variables = new Variables(invocation.client().environment());
        options.forEach(variables::add);
        return variables.entries();
    }

    public List<String> entries() {
        return entries;
    }

    public void addFile(Path file) {
        // The daemon would open its own descriptor, not the caller's.
        if (file.startsWith("/dev/fd") || file.startsWith("/proc/self") || file.startsWith("/dev/stdin")) {
            throw RametException.invalid(
                    "--env-file needs a file with a name, not " + file + "; write the variables to one, or use -e");
        }
        String[] lines = TextFiles.read(file, MAX_FILE_BYTES).split("\n");
        for (int index = 0; index < lines.length; index++) {
            String line = lines[index].stripLeading();
            try {
                if (!line.isEmpty() && !line.startsWith("#")) {
                    add(line.contains("=") ? line : line.strip());
                }
            } catch (RametException e) {
                throw new RametException(
                        RametException.Kind.INVALID, file + ", line " + (index + 1) + ": " + e.getMessage(), e);
            }
        }
    }

    public void add(String entry) {
        String name = entry.split("=", 2)[0];
        if (name.isEmpty() || name.chars().anyMatch(Character::isWhitespace)) {
            throw RametException.invalid(
                    "\"" + name + "\" is not a variable's name; write NAME=VALUE, with no spaces before the =");
        }
        if (entry.contains("=")) {
            entries.add(entry);
            return;
        }
        new TreeMap<>(callers).forEach((own, value) -> {
            if (name.endsWith("*") ? own.startsWith(name.substring(0, name.length() - 1)) : own.equals(name)) {
                entries.add(own + "=" + value);
            }
        });
    }
}
