package dev.ramet.simulation.internal.report;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import java.util.Optional;
import java.util.Set;

/** What an invocation asks of a register. */
public sealed interface RegisterCall {
    /** The operations that are about registers. */
    Set<String> NAMES = Set.of("read", "write", "cas");

    /** Its result is the value of its completion. */
    record Read() implements RegisterCall {}

    /** Sets the register. */
    record Write(JsonNode value) implements RegisterCall {}

    /** Compare-and-set. One that found another value has failed. */
    record Cas(JsonNode from, JsonNode to) implements RegisterCall {}

    /** None for an operation of another name, or one that lacks an argument. */
    static Optional<RegisterCall> of(HistoryEntry invocation) {
        JsonNode given = invocation.value();
        return Optional.ofNullable(
                switch (invocation.operation()) {
                    case "read" -> new Read();
                    case "write" -> given.has("value") ? new Write(given.path("value")) : null;
                    case "cas" ->
                        given.has("from") && given.has("to") ? new Cas(given.path("from"), given.path("to")) : null;
                    default -> null;
                });
    }

    /** The register's name, which is JSON's null where the invocation gives none. */
    static JsonNode keyOf(HistoryEntry invocation) {
        return invocation.value().has("key") ? invocation.value().path("key") : NullNode.getInstance();
    }
}
