package dev.ramet.commands.internal;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import picocli.CommandLine;

/**
 * Keeps a frequent command's parser for its next use, since picocli's reflection is a large part of a quick command. Picocli resets
 * each option as it begins to read, so these commands must have no other state.
 */
final class Parsers {
    static final Set<String> FREQUENT = Set.of("clone", "run", "exec", "rm", "ls", "reset");

    private final Map<String, CommandLine> idle = new ConcurrentHashMap<>();

    /** Nobody else has it until it is given back. */
    Optional<CommandLine> take(String name) {
        return Optional.ofNullable(idle.remove(name)).or(() -> Catalog.parser(name));
    }

    void giveBack(String name, CommandLine parser) {
        if (FREQUENT.contains(name)) {
            idle.put(name, parser);
        }
    }
}
