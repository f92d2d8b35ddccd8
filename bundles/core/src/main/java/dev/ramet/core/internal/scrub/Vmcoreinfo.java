package dev.ramet.core.internal.scrub;

import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** The note that a kernel publishes for the readers of crash dumps. */
record Vmcoreinfo(Map<String, String> entries) {
    static Vmcoreinfo parse(String note) {
        return new Vmcoreinfo(note.lines()
                .map(line -> line.split("=", 2))
                .filter(pair -> pair.length == 2)
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1], (_, later) -> later)));
    }

    boolean isArm64() {
        return number("kimage_voffset").isPresent();
    }

    Optional<Long> number(String name) {
        return Optional.ofNullable(entries.get("NUMBER(" + name + ")"))
                .map(text ->
                        text.startsWith("0x") ? Long.parseUnsignedLong(text.substring(2), 16) : Long.parseLong(text));
    }

    long required(String name) throws IOException {
        return number(name).orElseThrow(() -> new IOException("it does not give its " + name));
    }

    long symbol(String name) {
        return Long.parseUnsignedLong(entries.getOrDefault("SYMBOL(" + name + ")", ""), 16);
    }
}
