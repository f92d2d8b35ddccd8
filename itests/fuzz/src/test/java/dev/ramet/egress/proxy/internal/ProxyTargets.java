package dev.ramet.egress.proxy.internal;

import static dev.ramet.fuzz.Target.latin;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.fuzz.Target;
import dev.ramet.support.service.PlainHttp;
import dev.ramet.support.service.SecretProxy;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.eclipse.jetty.http.HttpFields;

public final class ProxyTargets {
    private static final String SECRET = "s3cr/et s3";

    private ProxyTargets() {}

    public static List<Target> all() {
        return List.of(
                Target.ofBytes(
                        "http-requests",
                        ProxyTargets::readRequests,
                        latin(
                                "POST http://a.io/ HTTP/1.1\r\nHost: a.io\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nx\r\n0\r\n\r\n"
                                        + "GET / HTTP/1.1\r\nHost: a.io:80\r\nUpgrade: websocket\r\nContent-Length: 1\r\n\r\nx\201\0")),
                Target.ofBytes(
                        "secret-headers",
                        ProxyTargets::passSecrets,
                        latin("Basic dTpLRVk="),
                        latin("KEY " + SECRET + "cr/et s3 s3cr")));
    }

    private static void readRequests(byte[] input) {
        RequestReader reader = new RequestReader("a.io"::equals);
        int passed = 0;
        for (ByteBuffer piece : pieces(input)) {
            if (!(reader.next(piece) instanceof PlainHttp.Reading.Passes(int count))) {
                break;
            }
            passed += count;
        }
        assertTrue(passed <= input.length);
    }

    /** The input is first the value of a guest's header, and then a server's reply. */
    private static void passSecrets(byte[] input) {
        Substitution secrets = new Substitution(List.of(new SecretProxy.Credential("KEY", SECRET)));
        secrets.forServer(HttpFields.build().add("Authorization", new String(input, ISO_8859_1)));
        StringBuilder seen = new StringBuilder();
        pieces(input).forEach(piece -> seen.append(ISO_8859_1.decode(secrets.mask.next(piece, false, false))));
        seen.append(ISO_8859_1.decode(secrets.mask.next(ByteBuffer.allocate(0), true, false)));
        assertEquals(input.length, seen.length());
        assertFalse(seen.toString().contains(SECRET));
    }

    /** A piece's first byte also gives its length. */
    private static List<ByteBuffer> pieces(byte[] input) {
        List<ByteBuffer> pieces = new ArrayList<>();
        for (int at = 0; at < input.length; at += pieces.getLast().remaining()) {
            pieces.add(ByteBuffer.wrap(input, at, Math.min(1 + (input[at] & 31), input.length - at)));
        }
        return pieces;
    }
}
