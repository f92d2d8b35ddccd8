package dev.ramet.compose;

import dev.ramet.api.image.BuildSpec;
import dev.ramet.support.syntax.Platforms;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Reads a service's {@code build}. */
final class ServiceBuild {
    private static final String FROM_SERVICE = "service:";

    private ServiceBuild() {}

    /** @param imageOf gives another service's image */
    static BuildSpec read(Value build, String image, Value secrets, UnaryOperator<String> imageOf) {
        // These only say where a cache lies, or what is recorded beside the image.
        Stream.of("cache_from", "cache_to", "provenance", "sbom", "isolation", "shm_size")
                .forEach(build::get);
        // As in Compose, only the host's is built for a start.
        List<Value> platforms = build.get("platforms").items();
        if (platforms.stream().noneMatch(platform -> Platforms.isOwn(platform.text()))) {
            platforms.forEach(platform -> platform.as(Platforms::requireBuildable));
        }
        Stream.of("privileged", "entitlements")
                .map(build::get)
                .filter(Value::isPresent)
                .forEach(right -> right.unsupported("a build runs on the host, and is given no rights over it"));
        Value network = build.get("network");
        if (!network.textOr("default").matches("default|none")) {
            network.unsupported("a build is not given the host's network");
        }
        Map<String, String> contexts = new HashMap<>();
        build.get("additional_contexts")
                .entries()
                .forEach((name, place) -> contexts.put(
                        name,
                        place.text().startsWith(FROM_SERVICE)
                                ? BuildSpec.FROM_IMAGE
                                        + place.as(text -> imageOf.apply(text.substring(FROM_SERVICE.length())))
                                : context(place)));
        BuildSpec spec = BuildSpec.of(context(build.get("context")))
                .with()
                .file(build.get("dockerfile").textOr(""))
                .inline(build.get("dockerfile_inline").textOr(""))
                .tags(Stream.concat(Stream.of(image), build.get("tags").texts().stream())
                        .toList())
                .target(build.get("target").textOr(""))
                .arguments(build.get("args").variables())
                .labels(build.get("labels").labels())
                .contexts(contexts)
                .secrets(secrets(build.get("secrets"), secrets))
                .ssh(ssh(build.get("ssh")))
                .hosts(ServiceNetworks.hosts(build.get("extra_hosts")))
                .noCache(build.get("no_cache").flagOr(false))
                .pull(build.get("pull").flagOr(false))
                .offline(network.textOr("").equals("none"))
                .build();
        build.noOtherKeys();
        return spec;
    }

    private static String context(Value place) {
        String text = place.textOr(".");
        return BuildSpec.isRemote(text)
                ? text
                : place.check(() -> place.scope().resolve(text)).toString();
    }

    private static List<String> ssh(Value listed) {
        return listed.entries().entrySet().stream()
                .map(key -> key.getKey()
                        + (key.getValue().isPresent() ? "=" + key.getValue().path() : ""))
                .toList();
    }

    private static Map<String, String> secrets(Value listed, Value declared) {
        Map<String, String> secrets = new HashMap<>();
        for (Value item : listed.items()) {
            String name = ServiceFiles.sourceOf(item);
            Value secret = ServiceFiles.declaration(item, declared);
            secrets.put(
                    item.isMapping() ? item.get("target").textOr(name) : name,
                    secret.get("file").isPresent()
                            ? secret.get("file").path().toString()
                            : BuildSpec.FROM_VARIABLE
                                    + secret.get("environment").text());
        }
        return secrets;
    }
}
