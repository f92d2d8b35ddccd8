package dev.ramet.commands.internal.verb;

import dev.ramet.api.network.Destination;
import dev.ramet.api.network.Egress;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that make an egress policy. */
public final class EgressOptions {
    @Option(
            names = "--egress",
            paramLabel = "allow|public|deny",
            description = "Whether it may connect out: anywhere, only to public addresses, or not at all.")
    private @Nullable String policy;

    @Option(
            names = "--allow",
            paramLabel = "HOST|CIDR[:PORT]",
            split = ",",
            converter = Values.Allowed.class,
            description = "Where it may connect all the same; *.DOMAIN is every name below. Alone it implies deny.")
    private List<Destination> allowed = new ArrayList<>();

    /** Empty if neither option was given. */
    public Optional<Egress> toEgress() {
        return Egress.asked(policy, allowed);
    }
}
