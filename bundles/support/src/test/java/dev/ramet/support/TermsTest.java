package dev.ramet.support;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.Term;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class TermsTest {
    @Test
    @Timeout(60)
    void aRemovalThatFailsIsTriedAgain() {
        AtomicInteger tries = new AtomicInteger();
        Terms.enforce(new Term(Instant.now(), 0, 0), () -> true, () -> {
            if (tries.incrementAndGet() == 1) {
                throw RametException.exhausted("the daemon is out of file descriptors");
            }
        });
        assertEquals(2, tries.get());
    }
}
