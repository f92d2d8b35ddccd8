package dev.ramet.image.store.internal.merge;

import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ramet.oci.tar.Metadata;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class BudgetTest {
    private final Budget budget = new Budget();

    @Test
    void boundsEntries() throws IOException {
        charge(1_000_000, Metadata.file(0644, 0));
        assertThrows(IOException.class, () -> charge(1, Metadata.file(0644, 0)));
    }

    @Test
    void boundsText() throws IOException {
        Metadata link = Metadata.symlink("x".repeat(1023));
        charge(65_536, link);
        assertThrows(IOException.class, () -> charge(1, link));
    }

    @Test
    void boundsContentWithoutOverflow() throws IOException {
        charge(1, Metadata.file(0644, 1L << 40));
        assertThrows(IOException.class, () -> charge(1, Metadata.file(0644, Long.MAX_VALUE)));
    }

    private void charge(int times, Metadata metadata) throws IOException {
        for (int i = 0; i < times; i++) {
            budget.charge("n", metadata);
        }
    }
}
