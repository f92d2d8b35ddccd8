package dev.ramet.oci;

import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A registry reference in full, as Docker completes it. It starts with a letter, a digit or a bracket, so no tool can
 * take it for an option.
 *
 * @param version {@code :TAG} or {@code @DIGEST}
 */
public record ImageName(String registry, String repository, String version) {
    /** The registry in the names of images that Podman builds. It stands for no server. */
    public static final String LOCAL = "localhost";

    private static final String DOCKER_HUB = "docker.io";
    private static final int MAX_LENGTH = 512;
    private static final String PART = "[a-z0-9]++(?:(?:__|[._]|-++)[a-z0-9]++)*+";
    private static final Pattern REGISTRY =
            Pattern.compile("(?:[A-Za-z0-9][A-Za-z0-9.-]*|\\[[0-9A-Fa-f:]+])(?::[0-9]{1,5})?");
    private static final Pattern REST = Pattern.compile(
            "(?<repository>" + PART + "(?:/" + PART + ")*+)(?<tag>:\\w[\\w.-]{0,127})?(?:@(?<digest>.+))?");

    /** Puts a short name on Docker Hub. */
    public static Optional<ImageName> parse(String text) {
        return parse(text, DOCKER_HUB);
    }

    /** A name that a server can be asked for, which may begin with {@code docker://}. */
    public static Optional<ImageName> parseRemote(String text) {
        return parse(text.replaceFirst("^docker://", ""))
                .filter(name -> !name.registry().equals(LOCAL));
    }

    public static Optional<ImageName> parse(String text, String defaultRegistry) {
        if (text.length() > MAX_LENGTH) {
            return Optional.empty();
        }
        int slash = text.indexOf('/');
        String first = slash < 0 ? "" : text.substring(0, slash);
        boolean qualified = first.equals(LOCAL) || first.contains(".") || first.contains(":");
        Matcher rest = REST.matcher(qualified ? text.substring(slash + 1) : text);
        if (!rest.matches() || (qualified && !REGISTRY.matcher(first).matches())) {
            return Optional.empty();
        }
        String registry = !qualified ? defaultRegistry : first.equals("index.docker.io") ? DOCKER_HUB : first;
        String path = rest.group("repository");
        String repository = registry.equals(DOCKER_HUB) && !path.contains("/") ? "library/" + path : path;
        ImageName tagged =
                new ImageName(registry, repository, Objects.requireNonNullElse(rest.group("tag"), ":latest"));
        String digest = rest.group("digest");
        return digest == null
                ? Optional.of(tagged)
                : ContentDigest.tryParse(digest).map(tagged::at);
    }

    public ImageName at(ContentDigest digest) {
        return new ImageName(registry, repository, "@" + digest);
    }

    public Optional<ContentDigest> digest() {
        return ContentDigest.tryParse(version.substring(1));
    }

    @Override
    public String toString() {
        return registry + "/" + repository + version;
    }
}
