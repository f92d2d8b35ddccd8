package dev.ramet.sdk;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.List;
import org.junit.jupiter.api.Test;

class JsonTest {
    private static final String LINE =
            "{\"a\" : [-12, \"\", {}, [], true], \"b\":\"\\n\\\"\\\\\\/\\u00e9 ,:]}\",\"c\":null}";

    @Test
    void eachLineIsAValue() {
        List<Json> lines = Json.parse(LINE + "\n\n" + LINE + "\n");
        assertEquals(2, lines.size());
        assertEquals(5, lines.get(1).get("a").items().size());
        assertEquals(-12, lines.get(1).get("a").items().get(0).number());
        assertEquals("\n\"\\/é ,:]}", lines.get(1).get("b").text());
        assertFalse(lines.get(1).get("c").isPresent());
    }

    @Test
    void aValueThatIsCutOffAnywhereIsRefused() {
        for (int length = 1; length < LINE.length(); length++) {
            String cut = LINE.substring(0, length);
            assertThrows(IllegalArgumentException.class, () -> Json.parse(cut), cut);
        }
    }
}
