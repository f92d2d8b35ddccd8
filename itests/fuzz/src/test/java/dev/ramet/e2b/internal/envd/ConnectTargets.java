package dev.ramet.e2b.internal.envd;

import static dev.ramet.fuzz.Target.latin;

import dev.ramet.fuzz.Fake;
import dev.ramet.fuzz.Target;
import dev.ramet.support.http.Exchange;
import dev.ramet.support.http.HttpError;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

public final class ConnectTargets {
    record Message(List<String> words, String data) {}

    private ConnectTargets() {}

    public static List<Target> all() {
        return List.of(Target.ofBytes(
                        "e2b-streams",
                        ConnectTargets::read,
                        latin("\0\0\0\0\35{\"words\":[\"a\"],\"data\":\"eA==\"}\0\0\0\0\0"))
                .refusingWith(HttpError.class));
    }

    private static void read(byte[] input) throws IOException {
        ConnectCall call = new ConnectCall(Fake.of(
                Exchange.class,
                Map.of(
                        "header",
                        _ -> Optional.of("application/connect+json"),
                        "body",
                        _ -> new ByteArrayInputStream(input))));
        while (call.next(Message.class).isPresent()) {
            // The condition reads.
        }
    }
}
