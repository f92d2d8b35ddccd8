package dev.ramet.core.internal.confinement;

import dev.ramet.api.RametException;
import java.util.Locale;
import java.util.stream.Stream;

/** A part of the confinement that a host may forbid. */
enum Part {
    FILES("VMMs see only their own files and processes"),
    USER("VMMs do not run as root"),
    LIMITS("each VM has a cgroup with limits");

    final String promise;

    Part(String promise) {
        this.promise = promise;
    }

    String word() {
        return name().toLowerCase(Locale.ROOT);
    }

    static Part named(String word) {
        return Stream.of(values())
                .filter(part -> part.word().equalsIgnoreCase(word.strip()))
                .findFirst()
                .orElseThrow(() -> RametException.invalid("require under [confinement] in config.toml has \"" + word
                        + "\"; the parts are files, user and limits"));
    }
}
