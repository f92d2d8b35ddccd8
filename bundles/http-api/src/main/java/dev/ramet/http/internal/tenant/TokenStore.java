package dev.ramet.http.internal.tenant;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.RametException;
import dev.ramet.support.Digests;
import dev.ramet.support.StoredFormat;
import dev.ramet.support.service.TokenSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The limited tokens. A secret is random and long, so a plain hash of it gives nothing away. */
final class TokenStore {
    static final int SECRET_BYTES = 24;
    private static final int ID_BYTES = 6;
    private static final int MAX_TOKENS = 10_000;
    private static final StoredFormat<Stored> FORMAT =
            new StoredFormat<>("list of tokens", Stored.class, true, List.of());

    record Token(String id, Instant created, String hash, TokenSpec spec) {
        boolean hasExpired() {
            return spec.expires() != null && Instant.now().isAfter(spec.expires());
        }
    }

    record Stored(List<Token> tokens) {}

    private final Path file;
    private @Nullable List<Token> tokens;
    private @Nullable Object source;

    TokenStore(Path file) {
        this.file = file;
    }

    static String randomHex(int count) {
        byte[] bytes = new byte[count];
        new SecureRandom().nextBytes(bytes);
        return HexFormat.of().formatHex(bytes);
    }

    /** In name order, and with those that have expired. */
    synchronized List<Token> all() {
        if (tokens == null) {
            source = identity();
            tokens = read();
        }
        return tokens;
    }

    /** Reads the file again if another has taken its place, as in a pod whose Secret has changed. Returns the tokens that have gone. */
    synchronized List<Token> refresh() {
        Object now = tokens == null ? source : identity();
        if (Objects.equals(now, source)) {
            return List.of();
        }
        source = now;
        List<Token> before = all();
        List<Token> after = read();
        tokens = after;
        Set<String> kept = after.stream().map(Token::id).collect(Collectors.toSet());
        return before.stream().filter(token -> !kept.contains(token.id())).toList();
    }

    private List<Token> read() {
        return Files.exists(file) ? FORMAT.read(file).tokens() : List.of();
    }

    /** With its time, since a file system uses a removed file's number again. */
    private @Nullable Object identity() {
        try {
            BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
            return List.of(attributes.fileKey(), attributes.lastModifiedTime());
        } catch (IOException e) {
            return null;
        }
    }

    Optional<Token> withId(String id) {
        return valid(token -> token.id().equals(id));
    }

    Optional<Token> withSecret(String secret) {
        String hash = hashOf(secret);
        return valid(token -> token.hash().equals(hash));
    }

    /** Returns the secret. */
    synchronized String add(TokenSpec spec) {
        if (all().stream().anyMatch(token -> token.spec().name().equals(spec.name()))) {
            throw RametException.conflict(
                    "there is a token named " + spec.name() + "; choose another name, or revoke that one");
        }
        if (all().size() >= MAX_TOKENS) {
            throw RametException.exhausted("a home has at most " + MAX_TOKENS + " tokens; revoke some");
        }
        String secret = randomHex(SECRET_BYTES);
        write(Stream.concat(
                all().stream(), Stream.of(new Token(randomHex(ID_BYTES), Instant.now(), hashOf(secret), spec))));
        return secret;
    }

    synchronized Token remove(String name) {
        Token gone = all().stream()
                .filter(token -> token.spec().name().equals(name))
                .findFirst()
                .orElseThrow(() -> RametException.notFound("there is no token named \"" + name + "\""));
        write(all().stream().filter(token -> !token.equals(gone)));
        return gone;
    }

    private Optional<Token> valid(Predicate<Token> wanted) {
        return all().stream().filter(wanted).findFirst().filter(token -> !token.hasExpired());
    }

    private void write(Stream<Token> next) {
        List<Token> sorted =
                next.sorted(Comparator.comparing(token -> token.spec().name())).toList();
        FORMAT.write(file, new Stored(sorted));
        tokens = sorted;
    }

    private static String hashOf(String secret) {
        return Digests.of(secret.getBytes(UTF_8));
    }
}
