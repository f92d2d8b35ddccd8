package dev.ramet.core.internal.snapshot;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.BitSet;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SharedSpaceTest {
    @Test
    void countsWhatASetOfBytesWould() {
        Random random = new Random(11);
        for (int round = 0; round < 200; round++) {
            SharedSpace space = new SharedSpace();
            BitSet model = new BitSet();
            for (int extent = 0; extent < 30; extent++) {
                int start = random.nextInt(300);
                int end = start + 1 + random.nextInt(30);
                assertEquals(end - start - model.get(start, end).cardinality(), space.add(start, end));
                model.set(start, end);
            }
        }
    }
}
