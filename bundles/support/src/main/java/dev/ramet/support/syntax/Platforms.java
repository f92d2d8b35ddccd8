package dev.ramet.support.syntax;

import dev.ramet.api.Architecture;
import dev.ramet.api.RametException;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads {@code --platform}. */
public final class Platforms {
    private static final Pattern PLATFORM =
            Pattern.compile("(?i)(?:linux/)?(?:(amd64|x86_64)(?:/v[1-3])?|(arm64|aarch64)(?:/v8)?)");

    private Platforms() {}

    /** Null if it names no architecture. */
    public static @Nullable Architecture parse(String platform) {
        return namesNone(platform)
                ? null
                : find(platform)
                        .orElseThrow(() -> RametException.invalid(
                                "Ramet runs linux/amd64 and linux/arm64 images, not " + platform));
    }

    /** The host's if it names none. */
    public static Architecture orOwn(String platform) {
        return Objects.requireNonNullElse(parse(platform), Architecture.HOST);
    }

    public static boolean isOwn(String platform) {
        return namesNone(platform) || find(platform).equals(Optional.of(Architecture.HOST));
    }

    /** A build's steps run on the host's processor. */
    public static String requireBuildable(String platform) {
        if (!isOwn(platform)) {
            throw RametException.invalid(
                    "Ramet builds %s images on this host, not %s".formatted(Architecture.HOST.platform(), platform));
        }
        return platform;
    }

    private static boolean namesNone(String platform) {
        return platform.matches("(?i)|linux");
    }

    private static Optional<Architecture> find(String platform) {
        return Optional.of(PLATFORM.matcher(platform))
                .filter(Matcher::matches)
                .map(found -> found.group(1) != null ? Architecture.AMD64 : Architecture.ARM64);
    }
}
