package dev.ramet.e2b.internal.envd;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.support.Digests;
import dev.ramet.support.http.Exchange;
import dev.ramet.support.http.HttpError;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.Base64;
import java.util.Optional;

/** What admits a download or an upload by its URL alone: a digest of the request and a sandbox's access token. */
record Signature(String value, String path, String operation, String user, Optional<String> expiry) {
    static Optional<Signature> of(Exchange exchange) {
        return exchange.query("signature")
                .filter(_ -> exchange.path().equals("/files"))
                .map(value -> new Signature(
                        value,
                        exchange.query("path").orElse(""),
                        exchange.method().equals("POST") ? "write" : "read",
                        exchange.query("username").orElse(""),
                        exchange.query("signature_expiration")));
    }

    boolean isBy(String accessToken) {
        String signed = String.join(":", path, operation, user, accessToken)
                + expiry.map(time -> ":" + time).orElse("");
        byte[] digest = Digests.sha256().digest(signed.getBytes(UTF_8));
        return isSameSecret("v1_" + Base64.getEncoder().withoutPadding().encodeToString(digest), value);
    }

    void requireCurrent() {
        if (expiry.isPresent()
                && (!expiry.get().matches("[0-9]{1,18}")
                        || Long.parseLong(expiry.get()) < Instant.now().getEpochSecond())) {
            throw HttpError.unauthorized("signature is already expired");
        }
    }

    /** In a time that does not tell how much of it was right. */
    static boolean isSameSecret(String expected, String given) {
        return MessageDigest.isEqual(expected.getBytes(UTF_8), given.getBytes(UTF_8));
    }
}
