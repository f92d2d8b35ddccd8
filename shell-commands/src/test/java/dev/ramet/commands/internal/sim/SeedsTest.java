package dev.ramet.commands.internal.sim;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ramet.api.RametException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SeedsTest {
    @Test
    void shardsShareOutEverySeedOnce() {
        assertEquals(List.of(1L, 4L, 9L), Seeds.parse("1..6, 9,2", "1/3"));
        assertEquals(List.of(2L, 5L), Seeds.parse("1..6, 9,2", "2/3"));
        assertEquals(List.of(3L, 6L), Seeds.parse("1..6, 9,2", "3/3"));
    }

    @ParameterizedTest
    @CsvSource({"5..1, 1/1", "1.., 1/1", "1..999999999999, 1/1", "1, 0/2", "1, 3/2"})
    void refusesWhatMakesNoSense(String seeds, String shard) {
        assertThrows(RametException.class, () -> Seeds.parse(seeds, shard));
    }
}
