package dev.ramet.commands.internal;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import picocli.CommandLine;

/**
 * Builds a frequent command's next parser ahead, since picocli's reflection is a large part of a quick command. None is used twice:
 * a parser holds the values that it has read.
 */
final class Parsers {
    private static final Set<String> FREQUENT = Set.of("clone", "run", "exec", "rm", "ls", "reset");

    private final Map<String, CommandLine> unused = new ConcurrentHashMap<>();

    Optional<CommandLine> take(String name) {
        return Optional.ofNullable(unused.remove(name)).or(() -> Catalog.parser(name));
    }

    /** To be called when a command has ended, so that the work does not delay it. */
    void prepareNext(String name) {
        if (FREQUENT.contains(name) && !unused.containsKey(name)) {
            Thread.ofVirtual()
                    .name("parser builder")
                    .start(() -> Catalog.parser(name).ifPresent(parser -> unused.put(name, parser)));
        }
    }
}
