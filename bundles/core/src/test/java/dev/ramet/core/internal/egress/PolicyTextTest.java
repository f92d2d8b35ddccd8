package dev.ramet.core.internal.egress;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.api.RametException;
import dev.ramet.api.network.Destination;
import dev.ramet.api.network.Subnet;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What users write in a policy, and what guests write in a query. */
class PolicyTextTest {
    @ParameterizedTest
    @CsvSource({
        "Example.COM., example.com",
        "*.example.com:443, *.example.com:443",
        "10.1.2.3/8:22, 10.0.0.0/8:22",
        "2001:DB8:0:0:1:0:0:1, 2001:db8::1:0:0:1",
        "2001:db8::/32:443, [2001:db8::/32]:443",
        "[2001:db8::]/32:443, [2001:db8::/32]:443",
        "[::1]:80, [::1]:80",
        "::ffff:127.0.0.1, ::ffff:7f00:1",
        "::/0, ::/0",
        "3com.example, 3com.example",
        "cafe:80, cafe:80",
    })
    void readsADestination(String written, String shown) {
        assertEquals(shown, Destination.parse(written).toString());
        assertEquals(Destination.parse(written), Destination.parse(shown));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "*",
                "a.*.b",
                "*a.b",
                "10.1",
                "010.1.1.1",
                "1.2.3.4/33",
                "a:0",
                "a:70000",
                "a b",
                "a\n;b",
                "fe80::1%lo",
                "a..b"
            })
    void refusesWhatIsNone(String written) {
        assertThrows(RametException.class, () -> Destination.parse(written));
    }

    @Test
    void aWildcardCoversOnlyWholeLabelsBelowIt() {
        Destination rule = Destination.parse("*.good.test");
        assertEquals(
                List.of("a.good.test", "a.b.good.test"),
                Stream.of("a.good.test", "a.b.good.test", "good.test", "notgood.test", "a.good.test.bad")
                        .filter(rule::covers)
                        .toList());
    }

    @Test
    void aDotInsideALabelIsNoHostName() {
        byte[] query = "\0\1\1\0\0\1\0\0\0\0\0\0\6a.good\4test\0\0\1\0\1".getBytes(ISO_8859_1);
        Question question = Question.read(ByteBuffer.wrap(query)).orElseThrow();
        assertEquals("a?good.test", question.name());
        assertFalse(question.isHostName());
    }

    @Test
    void anyQueryIsReadOrDroppedAndItsAnswerFits() {
        Random random = new Random(6);
        List<Subnet> addresses = Collections.nCopies(Question.MAX_ANSWERS, Subnet.parse("2001:db8::1"));
        int read = 0;
        for (int round = 0; round < 20_000; round++) {
            byte[] query = new byte[random.nextInt(400)];
            for (int index = 0; index < query.length; index++) {
                query[index] = (byte) random.nextInt(-2, 66);
            }
            Optional<Question> question = Question.read(ByteBuffer.wrap(query));
            question.ifPresent(asked -> assertTrue(asked.answer(0, addresses).remaining() <= 512));
            read += question.isPresent() ? 1 : 0;
            Netfilter.read(ByteBuffer.wrap(query), (_, _) -> {}, _ -> {});
            assertFalse(Netfilter.describe(ByteBuffer.wrap(query)).isEmpty());
        }
        assertTrue(read > 100);
    }
}
