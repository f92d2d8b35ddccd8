package dev.ramet.core.internal.egress;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.ByteBuffer;
import java.util.Locale;

/** What a client's first bytes tell of its protocol. Whatever a lenient server could take for TLS or HTTP counts as that. */
sealed interface Greeting {
    int MAX_BYTES = 32 << 10;

    /** More bytes are needed. */
    record Unfinished() implements Greeting {}

    /** The name is in lower case. It is empty if the hello has none, or is malformed. */
    record Tls(String name) implements Greeting {}

    record Http() implements Greeting {}

    record Other() implements Greeting {}

    static Greeting of(ByteBuffer bytes) {
        if (ClientHello.beginsLikeOne(bytes)) {
            return ClientHello.read(bytes);
        }
        String text = ISO_8859_1.decode(bytes.duplicate()).toString().stripLeading();
        String line = text.split("\n", 2)[0];
        if (line.toUpperCase(Locale.ROOT).contains("HTTP/")) {
            return new Http();
        }
        boolean mayYetBeHttp = !text.contains("\n") && line.matches("(?s)[\\w!#$%&'*+.^`|~-]*+(\\s.*)?");
        return mayYetBeHttp ? new Unfinished() : new Other();
    }
}
