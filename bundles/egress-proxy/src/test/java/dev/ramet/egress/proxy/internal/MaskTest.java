package dev.ramet.egress.proxy.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MaskTest {
    private static final String VALUE = "abab/ab\"c d+efghij";

    @Test
    void aStreamIsMaskedAsTheWholeIsWhereverItIsCut() {
        Random random = new Random(26);
        for (int round = 0; round < 5000; round++) {
            String text = Stream.generate(
                            () -> VALUE.substring(0, random.nextBoolean() ? VALUE.length() : random.nextInt(9)))
                    .limit(6)
                    .collect(Collectors.joining());
            String whole = mask().apply(text);
            assertFalse(whole.contains(VALUE));
            assertEquals(whole, streamed(text, random, true));
            String eager = streamed(text, random, false);
            assertEquals(whole.length(), eager.length());
            assertFalse(eager.contains(VALUE.substring(3)), eager);
        }
    }

    @Test
    void aMessageThatOnlyEndsLikeASecretIsNotHeldUp() {
        assertEquals("crab", text(mask().next(bytes("crab"), false, false)));
        assertEquals("cr", text(mask().next(bytes("crabab/"), false, false)));
    }

    @Test
    void hidesTheUsualEncodings() {
        assertEquals("*".repeat(19), mask().apply("abab/ab\\\"c d+efghij"));
        assertEquals("*".repeat(26), mask().apply("abab%2Fab%22c%20d%2Befghij"));
        for (String user : List.of("a:", "ab:", "abc:")) {
            String masked = mask().apply(Base64.getEncoder().encodeToString((user + VALUE).getBytes(ISO_8859_1)));
            assertTrue(masked.contains("*".repeat(20)), masked);
        }
    }

    private static String streamed(String text, Random random, boolean mayWait) {
        Mask mask = mask();
        StringBuilder out = new StringBuilder();
        for (int at = 0, end; at < text.length(); at = end) {
            end = Math.min(text.length(), at + random.nextInt(12));
            out.append(text(mask.next(bytes(text.substring(at, end)), false, mayWait)));
        }
        return out + text(mask.next(bytes(""), true, mayWait));
    }

    private static Mask mask() {
        Mask mask = new Mask();
        mask.hide(VALUE);
        return mask;
    }

    private static ByteBuffer bytes(String text) {
        return ISO_8859_1.encode(text);
    }

    private static String text(ByteBuffer bytes) {
        return ISO_8859_1.decode(bytes).toString();
    }
}
