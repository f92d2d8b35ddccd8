package dev.ramet.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The short run of every target. {@code -Dramet.seed} and {@code -Dramet.rounds} choose other inputs, and more. */
class SeededTest {
    private static final long SEED = Long.getLong("ramet.seed", 1);
    private static final int ROUNDS = Integer.getInteger("ramet.rounds", 500);

    @ParameterizedTest
    @MethodSource("dev.ramet.fuzz.Targets#all")
    @Timeout(value = 300, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void takesItsSeedsAndStandsDamageToThem(Target target) throws Exception {
        for (byte[] seed : target.seeds()) {
            assertEquals(Optional.empty(), target.feed(seed), "a seed no longer follows the format");
        }
        Damage damage = new Damage(new Random(SEED));
        List<byte[]> inputs = new ArrayList<>();
        for (byte[] seed : target.seeds()) {
            if (new String(seed, ISO_8859_1).startsWith("{\"")) {
                inputs.addAll(Stored.withEachFieldNull(seed));
            }
            Stream.generate(() -> damage.applyTo(seed))
                    .limit(ROUNDS / target.seeds().size())
                    .forEach(inputs::add);
        }
        for (byte[] input : inputs) {
            try {
                target.feed(input);
            } catch (Exception | AssertionError | VirtualMachineError fault) {
                Path kept = Files.write(Path.of("target", "fault-" + target), input);
                throw new AssertionError(target + " failed on " + kept.toAbsolutePath(), fault);
            }
        }
    }
}
