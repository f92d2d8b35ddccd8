package dev.ramet.api.network;

import dev.ramet.api.RametException;
import java.util.List;

/**
 * Which connections a guest may open.
 *
 * @param deny whether all but those allowed are refused; otherwise only those to link-local addresses and other VMs are
 */
public record Egress(boolean deny, List<Destination> allowed) {
    public static final Egress OPEN = new Egress(false, List.of());
    public static final Egress CLOSED = new Egress(true, List.of());
    private static final int MAX_RULES = 1000;

    public Egress {
        allowed = List.copyOf(allowed);
        if (allowed.size() > MAX_RULES) {
            throw RametException.invalid("a VM has at most " + MAX_RULES + " --allow rules");
        }
        if (!deny && allowed.stream().anyMatch(rule -> rule.range().isEmpty())) {
            throw RametException.invalid(
                    "--allow with a host name does nothing under --egress allow; use --egress deny");
        }
    }
}
