package dev.ramet.support;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ramet.api.RametException;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class SwapsTest {
    private static Optional<String> explained(String cause) {
        return Swaps.explain(new NoClassDefFoundError("a/B").initCause(new ClassNotFoundException(cause)))
                .map(Throwable::getMessage);
    }

    @Test
    void aClassOfAReplacedBundleIsNoFaultButOneThatIsMissingIs() {
        assertEquals(
                Optional.of("the bundle org.example.disk was replaced meanwhile; try again"),
                explained(
                        "Unable to load class 'a.B' because the bundle wiring for org.example.disk is no longer valid."));
        assertEquals(Optional.empty(), explained("a.B not found by org.example.disk [12]"));
    }

    @Test
    void aFileThatWentWithItsBundleIsWorthAnotherTry() {
        RametException refusal = assertThrows(RametException.class, () -> Resources.read(Swaps.class, "gone.json"));
        assertEquals(RametException.Kind.UNAVAILABLE, refusal.kind());
        assertEquals((byte) 0xca, Resources.read(Swaps.class, "Swaps.class")[0]);
    }
}
