package dev.ramet.fuzz;

import com.code_intelligence.jazzer.junit.FuzzTest;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.params.provider.MethodSource;

/** Has Jazzer fuzz the target that the properties name. The script {@code run} starts it; Maven does not. */
class Guided {
    private static Target target;

    static List<byte[]> seeds() throws IOException {
        target = Targets.find(Integer.getInteger("ramet.group"), System.getProperty("ramet.target"));
        return target.seeds();
    }

    @MethodSource("seeds")
    @FuzzTest
    void returnsOrRefuses(byte[] input) throws Exception {
        target.feed(input);
    }
}
