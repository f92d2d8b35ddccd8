package dev.ramet.fuzz;

import static dev.ramet.fuzz.Target.latin;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.List;
import java.util.Random;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Changes an input at random, with no guidance, so that a seed gives the same inputs on every machine. */
record Damage(Random random) {
    private static final long[] EDGES = {
        0, 1, -1, 127, 128, 255, 256, 65535, Integer.MAX_VALUE, Integer.MIN_VALUE, Long.MAX_VALUE, Long.MIN_VALUE
    };
    private static final List<String> WORDS = List.of(
            "",
            "0",
            "-1",
            "65536",
            "2147483648",
            "9223372036854775807",
            "99999999999999999999",
            "1e999",
            "null",
            "true",
            "[]",
            "{}",
            "[null]",
            "\"\"",
            "\"\\u0000\"",
            "\0",
            "\n",
            "\377",
            "..",
            "/",
            ":",
            "=",
            "$",
            "*");
    private static final Pattern WORD = Pattern.compile("\"[^\"]*+\"|[\\w.-]++");

    byte[] applyTo(byte[] seed) {
        // One character for each byte.
        StringBuilder input = new StringBuilder(new String(seed, ISO_8859_1));
        do {
            changeOnce(input);
            input.setLength(Math.min(input.length(), Target.MAX_INPUT_BYTES));
        } while (!input.isEmpty() && random.nextInt(3) == 0);
        return latin(input.toString());
    }

    private void changeOnce(StringBuilder input) {
        int start = random.nextInt(input.length());
        int end = Math.min(input.length(), start + 1 + random.nextInt(random.nextBoolean() ? 2 : 32));
        switch (random.nextInt(9)) {
            case 0 -> input.setCharAt(start, (char) (input.charAt(start) ^ 1 << random.nextInt(Byte.SIZE)));
            case 1, 2 -> {
                String edge = edge();
                input.replace(start, start + edge.length(), edge);
            }
            case 3 -> input.delete(start, random.nextInt(4) == 0 ? input.length() : end);
            case 4 -> input.insert(start, input.substring(start, end).repeat(random.nextInt(8) == 0 ? 2000 : 1));
            case 5 -> input.insert(start, anyWord());
            default -> {
                List<MatchResult> words =
                        WORD.matcher(input.toString()).results().toList();
                if (!words.isEmpty()) {
                    MatchResult word = words.get(random.nextInt(words.size()));
                    input.replace(
                            word.start(),
                            word.end(),
                            random.nextInt(4) == 0
                                    ? words.get(random.nextInt(words.size())).group()
                                    : anyWord());
                }
            }
        }
    }

    private String anyWord() {
        return WORDS.get(random.nextInt(WORDS.size()));
    }

    /** A number at the edge of some range, of 1 to 8 bytes in either order. */
    private String edge() {
        long value = EDGES[random.nextInt(EDGES.length)];
        StringBuilder bytes = new StringBuilder();
        for (int left = 1 << random.nextInt(4); left > 0; left--, value >>= Byte.SIZE) {
            bytes.append((char) (value & 0xff));
        }
        return (random.nextBoolean() ? bytes : bytes.reverse()).toString();
    }
}
