package dev.ramet.guest.distro.internal;

import dev.ramet.api.RametException;
import dev.ramet.support.RawText;
import dev.ramet.support.TextFiles;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Kernel options, as a {@code .config} file or a part of one sets them. One that is off has the value {@code n}. */
record Fragment(SortedMap<String, String> options) {
    static final Fragment EMPTY = new Fragment(new TreeMap<>());

    private static final int MAX_BYTES = 1 << 20;
    private static final Pattern SET = Pattern.compile("(?i)(CONFIG_\\w+)\\s*=\\s*(\".*\"|[-\\w]+)\\s*(#.*)?");
    private static final Pattern NOT_SET = Pattern.compile("(?i)#\\s*(CONFIG_\\w+) is not set");

    static Fragment turningOn(String... names) {
        return new Fragment(
                new TreeMap<>(Stream.of(names).collect(Collectors.toMap(name -> "CONFIG_" + name, _ -> "y"))));
    }

    static Fragment read(Path file) {
        Map<String, String> options = new HashMap<>();
        List<String> lines = TextFiles.read(file, MAX_BYTES)
                .lines()
                .map(line -> line.replaceAll("\\h", " ").strip())
                .toList();
        for (int index = 0; index < lines.size(); index++) {
            String line = lines.get(index);
            Matcher set = SET.matcher(line);
            Matcher notSet = NOT_SET.matcher(line);
            if (set.matches()) {
                String value = set.group(2);
                options.put(name(set.group(1)), value.length() == 1 ? value.toLowerCase(Locale.ROOT) : value);
            } else if (notSet.matches()) {
                options.put(name(notSet.group(1)), "n");
            } else if (!line.isEmpty() && !line.startsWith("#")) {
                throw RametException.invalid(
                        "%s, line %d: \"%s\" is not like CONFIG_NAME=y".formatted(file, index + 1, RawText.tame(line)));
            }
        }
        return new Fragment(new TreeMap<>(options));
    }

    Fragment over(Fragment base) {
        Fragment merged = new Fragment(new TreeMap<>(base.options));
        merged.options.putAll(options);
        return merged;
    }

    /** The same for files that differ only in order, comments or line ends. */
    String text() {
        return options.entrySet().stream()
                .map(option -> option.getKey() + "=" + option.getValue() + "\n")
                .collect(Collectors.joining());
    }

    /** Its options that a whole configuration does not have. */
    List<String> missingFrom(Fragment whole) {
        return options.entrySet().stream()
                .filter(option -> !option.getValue().equals(whole.options.getOrDefault(option.getKey(), "n")))
                .map(option -> option.getKey() + "=" + option.getValue())
                .toList();
    }

    /** A few real names have small letters, so only one whose prefix has them is changed. */
    private static String name(String written) {
        return written.startsWith("CONFIG_") ? written : written.toUpperCase(Locale.ROOT);
    }
}
