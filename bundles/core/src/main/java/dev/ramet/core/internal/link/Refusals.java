package dev.ramet.core.internal.link;

import dev.ramet.api.RametException;
import dev.ramet.api.RametException.Kind;
import java.util.List;

/** The refusals of {@code agent/protocol.h}, which an agent gives in place of a status. */
final class Refusals {
    /** From 1 on. */
    private static final List<Kind> KINDS = List.of(
            Kind.FAILED,
            Kind.NOT_FOUND,
            Kind.CONFLICT,
            Kind.INVALID,
            Kind.FORBIDDEN,
            Kind.UNSUPPORTED,
            Kind.UNAVAILABLE,
            Kind.EXHAUSTED);

    private Refusals() {}

    static Kind kindOf(int status) {
        return status >= 1 && status <= KINDS.size() ? KINDS.get(status - 1) : Kind.FAILED;
    }

    static RametException malformed() {
        return new RametException("the guest's answer is malformed");
    }
}
