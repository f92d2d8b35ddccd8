package dev.ramet.kubernetes.internal.gateway;

import static java.util.Objects.requireNonNullElseGet;

import dev.ramet.api.RametException;
import dev.ramet.kubernetes.internal.directory.Subject;
import dev.ramet.support.http.Exchange;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;

/** What one home can do, and a cluster cannot. */
final class Refusals {
    private static final Pattern RESET = Pattern.compile("/v1/vms/[^/]+/reset");

    private Refusals() {}

    /** For any request but one to a sandbox itself. */
    static void check(Exchange exchange, Subject subject) throws IOException {
        String path = exchange.path();
        // Its body would pass unchecked.
        if (exchange.header("Upgrade").isPresent() && !exchange.method().equals("GET")) {
            throw RametException.invalid("only a GET can ask for an upgrade");
        }
        if (path.equals("/files")) {
            throw RametException.unsupported(
                    "through a gateway, a signed URL must name its sandbox in its host; leave E2B_SANDBOX_URL unset");
        }
        if (path.equals("/v1/openapi.yaml")) {
            return;
        }
        if (requireNonNullElseGet(subject.tenant(), exchange::tenant).limits().isEmpty()) {
            throw RametException.forbidden("a gateway takes only limited tokens; \"ramet token create\" makes one");
        }
        if (path.equals("/v1/events")) {
            throw RametException.unsupported("a gateway has no events, since each node has its own");
        }
        if (RESET.matcher(path).matches()) {
            throw RametException.unsupported("a VM in a cluster cannot be reset; remove it, and make another");
        }
        if (subject.action() == Subject.Action.CREATE && path.equals("/v1/vms")) {
            for (String field : List.of("ports", "mounts")) {
                if (!Subject.field(exchange, field).isEmpty()) {
                    throw RametException.unsupported(
                            "a VM in a cluster has no " + field + ", since those would be its node's");
                }
            }
        }
    }
}
