package dev.ramet.commands.internal.vm;

import dev.ramet.api.Architecture;
import dev.ramet.api.image.ImageConfig;
import dev.ramet.api.image.PullPolicy;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Values;
import dev.ramet.support.syntax.LogDrivers;
import dev.ramet.support.syntax.Platforms;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options about a VM's image, and those that Docker's scripts give although they change nothing here. */
final class ImageOptions {
    @Option(names = "--pull", paramLabel = "POLICY", description = "missing (default), always, never or newer.")
    private PullPolicy pull = PullPolicy.MISSING;

    @Option(
            names = "--platform",
            paramLabel = "OS/ARCH",
            description = "linux/amd64 or linux/arm64; another than the host's is emulated.")
    private String platform = "";

    @Option(
            names = {"-P", "--publish-all"},
            description = "Publish each port that the image exposes, on a free one.")
    private boolean publishAll;

    @Option(names = "--expose", paramLabel = "PORT", split = ",", description = "One more port for -P.")
    private List<String> exposed = new ArrayList<>();

    @Option(
            names = "--log-driver",
            paramLabel = "NAME",
            description = "Has no effect; one that sends the log elsewhere is refused.")
    private String logDriver = "";

    @Option(
            names = "--log-opt",
            paramLabel = "K=V",
            description = "Has no effect; log_mib in config.toml bounds a log.")
    @SuppressWarnings("unused") // Accepted, and changes nothing.
    private List<String> logOptions = new ArrayList<>();

    @Nullable
    Architecture architecture() {
        return Platforms.parse(platform);
    }

    /** Fetches the image if the options ask for that, and returns the ports with those of {@code -P}. */
    List<PublishedPort> apply(String image, List<PublishedPort> published, Invocation invocation) {
        LogDrivers.require(logDriver);
        if (pull == PullPolicy.MISSING && !publishAll) {
            return published;
        }
        ImageConfig config = invocation
                .services()
                .images()
                .resolve(image, pull, Platforms.orOwn(platform), invocation.caller())
                .config();
        List<String> wanted = publishAll
                ? Stream.concat(config.exposedPorts().stream(), exposed.stream())
                        .toList()
                : List.of();
        return Stream.concat(
                        published.stream(),
                        Values.ports(wanted, invocation).stream()
                                .filter(port -> published.stream()
                                        .noneMatch(given -> given.guestPort() == port.guestPort()
                                                && given.protocol() == port.protocol())))
                .distinct()
                .toList();
    }
}
