package dev.ramet.commands.internal.image;

import dev.ramet.api.image.PullPolicy;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Verb;
import dev.ramet.support.syntax.Platforms;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Fetch an image, and print its id.", footer = "  ramet image pull postgres:17")
public final class ImagePull implements Verb {
    @Option(
            names = "--platform",
            paramLabel = "OS/ARCH",
            description = "linux/amd64 or linux/arm64 (default: the host's).")
    private String platform = "";

    @Parameters(paramLabel = "IMAGE", description = "Any reference that run takes.")
    private String reference = "";

    @Override
    public String call(Invocation invocation) {
        return invocation
                .services()
                .images()
                .resolve(reference, PullPolicy.ALWAYS, Platforms.orOwn(platform), invocation.caller())
                .id();
    }
}
