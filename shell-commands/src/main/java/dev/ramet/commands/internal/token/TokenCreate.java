package dev.ramet.commands.internal.token;

import static java.util.Objects.requireNonNullElse;

import dev.ramet.api.network.Destination;
import dev.ramet.api.network.Egress;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Values;
import dev.ramet.commands.internal.verb.Verb;
import dev.ramet.support.service.TokenSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Make a token that is safe to hand out, and print its secret, once.",
        footer = "  ramet token create ada --template python:3.13 --template warm --vms 4 --memory 4g")
public final class TokenCreate implements Verb {
    @Option(
            names = "--template",
            paramLabel = "NAME",
            required = true,
            description = "An image or a snapshot from which it may make VMs.")
    private List<String> templates = new ArrayList<>();

    @Option(names = "--vms", paramLabel = "N", description = "How many VMs it may have (default: 10).")
    private int vms = 10;

    @Option(
            names = "--memory",
            paramLabel = "SIZE",
            converter = Values.Mebibytes.class,
            description = "Of all of them together (default: 1g for each).")
    private @Nullable Integer memoryMib;

    @Option(
            names = "--disk",
            paramLabel = "SIZE",
            converter = Values.Bytes.class,
            description = "Of its VMs and snapshots together (default: 20g).")
    private Long diskBytes = 20L << 30;

    @Option(
            names = "--max-ttl",
            paramLabel = "DURATION",
            converter = Values.Seconds.class,
            description = "The longest that it may give a VM to live (default: 1h).")
    private Duration timeToLive = Duration.ofHours(1);

    @Option(
            names = "--expires",
            paramLabel = "DURATION",
            converter = Values.Seconds.class,
            description = "When the token ends, and its VMs with it (default: never).")
    private @Nullable Duration lifetime;

    @Option(names = "--rate", paramLabel = "N", description = "Requests a second (default: 100).")
    private int rate = 100;

    @Option(
            names = "--egress",
            paramLabel = "POLICY",
            description = "The widest for its VMs: deny, public or allow (default: public).")
    private @Nullable String egress;

    @Option(
            names = "--allow",
            paramLabel = "HOST|CIDR[:PORT]",
            split = ",",
            converter = Values.Allowed.class,
            description = "Where its VMs may connect all the same. Alone it implies deny.")
    private List<Destination> allowed = new ArrayList<>();

    @Option(names = "--mount", paramLabel = "DIR[:ro]", description = "A folder of the host that it may mount.")
    private List<String> mounts = new ArrayList<>();

    @Option(names = "--allow-emulation", description = "Let its VMs be emulated, which is no security boundary.")
    private boolean emulation;

    @Parameters(paramLabel = "NAME", description = "By which you know it.")
    private String name = "";

    @Override
    public String call(Invocation invocation) {
        return invocation
                .services()
                .tenants()
                .create(new TokenSpec(
                        name,
                        templates,
                        vms,
                        requireNonNullElse(memoryMib, (int) Math.min(Integer.MAX_VALUE, 1024L * vms)),
                        diskBytes,
                        timeToLive,
                        rate,
                        Egress.asked(egress, allowed).orElse(Egress.PUBLIC),
                        mounts.stream()
                                .map(mount -> absolute(mount, invocation))
                                .toList(),
                        emulation,
                        lifetime == null ? null : Instant.now().plus(lifetime)));
    }

    /** A grant is compared with a mount's source as text, so the suffix must not keep the path from being normalised. */
    private static String absolute(String mount, Invocation invocation) {
        String folder = mount.replaceFirst(":ro$", "");
        return invocation.resolve(folder).normalize() + mount.substring(folder.length());
    }
}
