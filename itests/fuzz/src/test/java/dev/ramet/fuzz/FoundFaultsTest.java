package dev.ramet.fuzz;

import static dev.ramet.fuzz.Target.latin;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Inputs on which a parser once failed, took minutes or filled the heap. */
class FoundFaultsTest {
    /** The refusal is a part of its message, or empty if the input is taken. */
    record Case(String target, String input, String refusal) {
        @Override
        public String toString() {
            return target;
        }
    }

    static List<Case> cases() throws IOException {
        // GNU's sparse file, whose full size is -1.
        byte[] sparse = Tars.of(Map.of("a", ""));
        ByteBuffer.wrap(sparse).put(156, latin("S")).put(483, latin("-1"));
        return List.of(
                new Case("tar", new String(sparse, ISO_8859_1), "the map of a sparse file is damaged"),
                new Case("e2b-sandboxes", "\0\0\0{aaaa", "not JSON in UTF-8"),
                new Case("addresses", "1.".repeat(200_000), "is not"),
                new Case("option-values", "0-9999,".repeat(30_000) + "0", ""),
                new Case("mounts", "/t:" + numbered("uid=", 300_000, ""), ""),
                new Case("process-lists", "1\0a\0" + "1 (a) S" + " 0".repeat(22) + "\0" + "a".repeat(500_000), ""),
                new Case("sweep-orders", "[" + "{},".repeat(3 << 20), "over the limit of 8 MiB"),
                new Case(
                        "scenarios",
                        "services: {a: {image: a}}\nx-ramet-sim: {drivers: {d: {command: a, count: 100000, operations: {o: {value: {"
                                + numbered("f", 2000, ": 1..9") + "}}}}}}",
                        "over 32 MiB"));
    }

    private static String numbered(String before, int count, String after) {
        return IntStream.range(0, count)
                .mapToObj(number -> before + number + after)
                .collect(Collectors.joining(","));
    }

    @ParameterizedTest
    @MethodSource("cases")
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void isTakenOrRefusedAtOnce(Case found) throws Exception {
        Target target = Targets.all().stream()
                .filter(one -> one.name().equals(found.target()))
                .findFirst()
                .orElseThrow();
        String refusal =
                target.feed(latin(found.input())).map(Exception::getMessage).orElse("");
        assertEquals(found.refusal().isEmpty(), refusal.isEmpty(), refusal);
        assertTrue(refusal.contains(found.refusal()), refusal);
    }
}
