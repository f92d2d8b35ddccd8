package dev.ramet.egress.proxy.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.support.service.PlainHttp;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RequestReaderTest {
    private static final String GOOD = "GET / HTTP/1.1\r\nHost: Good.test:80\r\n\r\n";
    private static final String BAD = "GET / HTTP/1.1\r\nHost: bad.test\r\n\r\n";
    private static final String POST = "POST / HTTP/1.1\r\nHost: good.test\r\n";
    private static final String UPGRADE = "GET / HTTP/1.1\r\nHost: good.test\r\nUpgrade: websocket\r\n\r\n";

    @Test
    void passesWholeHeadsAndBodiesWhereverTheyAreCut() {
        String text = GOOD + POST + "Content-Length: " + BAD.length() + "\r\n\r\n" + BAD + POST
                + "Transfer-Encoding: chunked\r\n\r\n3\r\nabc\r\n0\r\n\r\n" + GOOD;
        for (int size = 1; size <= text.length(); size++) {
            assertEquals(text, passed(text + BAD.substring(0, 30), size));
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                BAD,
                "GET / HTTP/1.0\r\n\r\n",
                "GET http://bad.test/ HTTP/1.1\r\nHost: good.test\r\n\r\n",
                "GET / HTTP/1.1\r\nHost: good.test\r\nHost: bad.test\r\n\r\n",
                "GET / HTTP/1.1\r\nHost: good.test\r\nHost : bad.test\r\n\r\n",
                "GET / HTTP/1.1\r\nHost: good.test\r\nX: y\r\n Host: bad.test\r\n\r\n",
                "GET / HTTP/1.1\r\nHost: bad.test@good.test\r\n\r\n",
                "CONNECT good.test:443 HTTP/1.1\r\nHost: good.test\r\n\r\n",
                "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n",
                POST + "Content-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n",
                POST + "Content-Length: 1\r\nContent-Length: 2\r\n\r\n",
                "\u0081\u0080xxxx"
            })
    void noByteOfADoubtfulRequestPasses(String second) {
        for (int size : List.of(1, GOOD.length())) {
            assertEquals(GOOD + " refused", passed(GOOD + second, size));
        }
    }

    @Test
    void anUpgradeEndsTheChecksOnlyIfAFrameFollows() {
        assertEquals(UPGRADE + " socket", passed(UPGRADE + "\u0081\u0080", 1));
        assertEquals(UPGRADE + " refused", passed(UPGRADE + BAD, 1));
    }

    @Test
    void anEndlessHeadIsRefused() {
        assertEquals(" refused", passed(POST + "X: y\r\n".repeat(10_000), 1000));
    }

    private static String passed(String text, int size) {
        RequestReader reader = new RequestReader("good.test"::equals);
        int count = 0;
        for (int at = 0; at < text.length(); at += size) {
            switch (reader.next(ISO_8859_1.encode(text.substring(at, Math.min(text.length(), at + size))))) {
                case PlainHttp.Reading.Passes(int more) -> count += more;
                case PlainHttp.Reading.Refused() -> {
                    return text.substring(0, count) + " refused";
                }
                case PlainHttp.Reading.WebSocket() -> {
                    return text.substring(0, count) + " socket";
                }
            }
        }
        return text.substring(0, count);
    }
}
