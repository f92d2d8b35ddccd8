package dev.ramet.core.internal.egress;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GreetingTest {
    private static final int HEADER_BYTES = 5;

    @Test
    void findsTheNameOnlyOnceTheHelloIsWhole() throws Exception {
        byte[] hello = hello("API.good.test");
        for (byte[] form : List.of(hello, inRecordsOf(7, hello))) {
            for (int length = 1; length < form.length; length++) {
                assertEquals(new Greeting.Unfinished(), Greeting.of(ByteBuffer.wrap(form, 0, length)));
            }
            assertEquals(new Greeting.Tls("api.good.test"), Greeting.of(ByteBuffer.wrap(form)));
        }
        assertEquals(new Greeting.Tls(""), Greeting.of(ByteBuffer.wrap(hello("192.0.2.1"))));
    }

    @Test
    void aHelloWithTwoNamesOrAnAlertBeforeItHasNone() throws Exception {
        byte[] hello = hello("a.good.test");
        int at = new String(hello, ISO_8859_1).indexOf("a.good.test") + "a.good.test".length();
        // The next extension becomes a second name.
        hello[at] = 0;
        hello[at + 1] = 0;
        assertEquals(new Greeting.Tls(""), Greeting.of(ByteBuffer.wrap(hello)));
        assertEquals(new Greeting.Tls(""), Greeting.of(ByteBuffer.wrap(new byte[] {21, 3, 3, 0, 2, 1, 90})));
    }

    @Test
    void noDamageMakesItThrow() throws Exception {
        Random random = new Random(26);
        byte[] hello = hello("a.good.test");
        Set<Class<?>> kinds = new HashSet<>();
        for (int round = 0; round < 20_000; round++) {
            byte[] damaged = hello.clone();
            damaged[random.nextInt(round % 2 == 0 ? 200 : damaged.length)] = (byte) random.nextInt();
            kinds.add(Greeting.of(ByteBuffer.wrap(damaged)).getClass());
        }
        assertEquals(Set.of(Greeting.Tls.class, Greeting.Unfinished.class, Greeting.Other.class), kinds);
    }

    @ParameterizedTest
    @CsvSource({
        "'GET / HTTP/1.1', Http",
        "'~~ get / http/1.1~', Http",
        "'M-SEARCH * HTTP/1.1~', Http",
        "'X1 /a', Unfinished",
        "'GET /a', Unfinished",
        "'~', Unfinished",
        "'SSH-2.0-x~', Other",
        "'*1~$4~PING~', Other"
    })
    void tellsHttpFromOtherText(String text, String kind) {
        assertEquals(
                kind,
                Greeting.of(ISO_8859_1.encode(text.replace("~", "\r\n")))
                        .getClass()
                        .getSimpleName());
    }

    private static byte[] hello(String host) throws Exception {
        SSLEngine client = SSLContext.getDefault().createSSLEngine(host, 443);
        client.setUseClientMode(true);
        ByteBuffer out = ByteBuffer.allocate(1 << 15);
        client.wrap(ByteBuffer.allocate(0), out);
        return Arrays.copyOf(out.array(), out.position());
    }

    private static byte[] inRecordsOf(int size, byte[] hello) {
        ByteBuffer out = ByteBuffer.allocate(3 * hello.length);
        for (int at = HEADER_BYTES; at < hello.length; at += size) {
            int length = Math.min(size, hello.length - at);
            out.put(hello, 0, 3).putShort((short) length).put(hello, at, length);
        }
        return Arrays.copyOf(out.array(), out.position());
    }
}
