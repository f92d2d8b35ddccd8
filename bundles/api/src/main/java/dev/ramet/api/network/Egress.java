package dev.ramet.api.network;

import dev.ramet.api.RametException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Which connections a guest may open. The policy {@code public} is a denial with an exception, so that whatever reads only
 * {@link #deny}, such as an earlier release, errs on the closed side.
 *
 * @param deny whether all but those allowed are refused; otherwise only those to link-local addresses and other VMs are
 * @param allowsPublic whether, for all that, every name resolves and every public address but the host's own is allowed
 */
public record Egress(boolean deny, boolean allowsPublic, List<Destination> allowed) {
    public static final Egress OPEN = new Egress(false, List.of());
    public static final Egress PUBLIC = new Egress(true, true, List.of());
    public static final Egress CLOSED = new Egress(true, List.of());
    private static final int MAX_RULES = 1000;

    public Egress {
        allowsPublic &= deny;
        allowed = List.copyOf(allowed);
        if (allowed.size() > MAX_RULES) {
            throw RametException.invalid("a VM has at most " + MAX_RULES + " --allow rules");
        }
        if ((!deny || allowsPublic)
                && allowed.stream().anyMatch(rule -> rule.range().isEmpty())) {
            throw RametException.invalid("--allow with a host name does nothing under --egress %s; use --egress deny"
                    .formatted(deny ? "public" : "allow"));
        }
    }

    public Egress(boolean deny, List<Destination> allowed) {
        this(deny, false, allowed);
    }

    /** For the words {@code allow}, {@code public} and {@code deny}, in any letter case. */
    public static Egress of(String policy, List<Destination> allowed) {
        return switch (policy.toLowerCase(Locale.ROOT)) {
            case "allow" -> new Egress(false, allowed);
            case "public" -> new Egress(true, true, allowed);
            case "deny" -> new Egress(true, allowed);
            default ->
                throw RametException.invalid("an egress policy is allow, public or deny, not \"" + policy + "\"");
        };
    }

    /** What a user has asked for, in which rules alone imply {@code deny}. Empty if that is neither a policy nor a rule. */
    public static Optional<Egress> asked(@Nullable String policy, List<Destination> allowed) {
        return policy == null && allowed.isEmpty()
                ? Optional.empty()
                : Optional.of(of(policy == null ? "deny" : policy, allowed));
    }

    /** The word that {@link #of} takes. */
    public String policy() {
        return allowsPublic ? "public" : deny ? "deny" : "allow";
    }

    /** Whether only the allowed names resolve. */
    public boolean restrictsNames() {
        return deny && !allowsPublic;
    }

    /**
     * Whether this lets a guest reach nothing that the other does not, on any host. No rule counts as within {@code public}
     * by itself, since a name may resolve to a private address, and a public address may be the host's.
     */
    public boolean isWithin(Egress other) {
        boolean policyFits = restrictsNames() || !other.deny || (allowsPublic && other.allowsPublic);
        return policyFits && allowed.stream().allMatch(other::opens);
    }

    private boolean opens(Destination rule) {
        return (!deny && !rule.opensLinkLocal()) || allowed.stream().anyMatch(own -> own.includes(rule));
    }
}
