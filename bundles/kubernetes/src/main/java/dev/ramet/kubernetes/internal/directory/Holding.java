package dev.ramet.kubernetes.internal.directory;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * Something of a token's that is on one node.
 *
 * @param name a sandbox's id, a VM's or snapshot's name, or a request's key
 * @param aliases the other keys by which requests name it
 */
public record Holding(Kind kind, String tenant, String name, List<String> aliases) {
    /** What it is. */
    public enum Kind {
        /** One of E2B's API, running or paused. */
        SANDBOX,
        VM,
        SNAPSHOT,
        /** A create with an idempotency key, which must go to the same node if it is repeated while it is under way. */
        REQUEST;

        public String word() {
            return name().toLowerCase(Locale.ROOT);
        }

        /** The requests for a sandbox's files and ports have no token, so its key has no tenant. */
        public String key(String tenant, String name) {
            return word() + "/" + (this == SANDBOX ? "" : tenant + "/") + name;
        }
    }

    public String key() {
        return kind.key(tenant, name);
    }

    public List<String> keys() {
        return Stream.concat(Stream.of(key()), aliases.stream()).toList();
    }

    @Override
    public String toString() {
        return "the " + (kind == Kind.VM ? "VM" : kind.word()) + " " + name;
    }
}
