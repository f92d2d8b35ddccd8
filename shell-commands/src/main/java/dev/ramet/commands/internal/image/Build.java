package dev.ramet.commands.internal.image;

import dev.ramet.api.RametException;
import dev.ramet.api.image.BuildSpec;
import dev.ramet.api.network.Resolver;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Values;
import dev.ramet.commands.internal.verb.Variables;
import dev.ramet.commands.internal.verb.Verb;
import dev.ramet.support.syntax.Platforms;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Build an image from a Dockerfile, and print its id.",
        footer = "  ramet build -t app --secret id=token,env=TOKEN .")
public final class Build implements Verb {
    @Option(
            names = {"-t", "--tag"},
            paramLabel = "NAME",
            description = "A name to store it under.")
    private List<String> tags = new ArrayList<>();

    @Option(
            names = {"-f", "--file"},
            paramLabel = "FILE",
            description = "The Dockerfile (default: the context's).")
    private @Nullable String file;

    @Option(names = "--target", paramLabel = "STAGE", description = "The stage to build (default: the last).")
    private String target = "";

    @Option(names = "--build-arg", paramLabel = "K=V", description = "Set an argument; K alone copies your variable.")
    private List<String> arguments = new ArrayList<>();

    @Option(names = "--label", paramLabel = "K=V", description = "Attach a label.")
    private List<String> labels = new ArrayList<>();

    @Option(
            names = "--secret",
            paramLabel = "id=ID[,src=FILE|,env=NAME]",
            description = "For RUN --mount=type=secret. It enters no layer.")
    private List<String> secrets = new ArrayList<>();

    @Option(names = "--ssh", paramLabel = "ID[=PATH]", description = "An agent or key, for RUN --mount=type=ssh.")
    private List<String> ssh = new ArrayList<>();

    @Option(
            names = "--build-context",
            paramLabel = "NAME=PLACE",
            description = "A further context: a folder, a URL or docker-image://NAME.")
    private Map<String, String> contexts = new HashMap<>();

    @Option(names = "--add-host", paramLabel = "NAME:ADDR", description = "A line of /etc/hosts for its commands.")
    private List<String> hosts = new ArrayList<>();

    @Option(names = "--network", paramLabel = "default|none", description = "Whether its commands have a network.")
    private String network = "default";

    @Option(names = "--no-cache", description = "Run every step afresh.")
    private boolean noCache;

    @Option(names = "--pull", description = "Fetch the images that it starts from, even if they are stored.")
    private boolean pull;

    @Option(names = "--platform", paramLabel = "OS/ARCH", description = "The image's, which must be the host's.")
    private String platform = "";

    @Option(
            names = {"-q", "--quiet"},
            description = "Print only the id.")
    private boolean quiet;

    @Parameters(
            arity = "0..1",
            paramLabel = "CONTEXT",
            description = "A folder, a tar file or a URL (default: this folder).")
    private String context = ".";

    @Override
    public String call(Invocation invocation) {
        Platforms.requireBuildable(platform);
        if (!network.matches("default|none")) {
            throw RametException.invalid("a build has a network of its own, or none");
        }
        UnaryOperator<String> place = text -> BuildSpec.isRemote(text)
                ? text
                : invocation.resolve(text).normalize().toString();

        contexts.replaceAll((_, text) -> place.apply(text));
        BuildSpec spec = BuildSpec.of(place.apply(context))
                .with()
                .file(file == null ? "" : Files.isDirectory(invocation.resolve(context)) ? place.apply(file) : file)
                .tags(tags)
                .target(target)
                .arguments(Values.pairs(Variables.of(arguments, invocation)))
                .labels(Values.pairs(labels))
                .contexts(contexts)
                .secrets(secrets.stream()
                        .map(text -> secret(text, invocation))
                        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue, (_, later) -> later)))
                .ssh(ssh.stream()
                        .map(text -> text.split("=", 2))
                        .map(key -> key[0] + (key.length > 1 ? "=" + place.apply(key[1]) : ""))
                        .toList())
                .hosts(Resolver.Host.parse(hosts))
                .noCache(noCache)
                .pull(pull)
                .offline(network.equals("none"))
                .build();

        return invocation
                .services()
                .builder()
                .build(spec, quiet ? invocation.quietCaller() : invocation.caller())
                .id();
    }

    /** As in Docker, one with no source is the variable of its id, or else the file. */
    private static Map.Entry<String, String> secret(String text, Invocation invocation) {
        Map<String, String> keys = Values.pairs(List.of(text.split(",")));
        String id = keys.getOrDefault("id", "");
        String source = keys.getOrDefault("env", keys.getOrDefault("src", keys.getOrDefault("source", id)));
        boolean isVariable = keys.containsKey("env")
                || "env".equals(keys.get("type"))
                || (keys.size() == 1 && invocation.client().environment().containsKey(id));
        return Map.entry(
                id,
                isVariable
                        ? BuildSpec.FROM_VARIABLE + source
                        : invocation.resolve(source).toString());
    }
}
