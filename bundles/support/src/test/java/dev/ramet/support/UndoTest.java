package dev.ramet.support;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class UndoTest {
    @Test
    void everyStepRunsNewestFirstThoughTheCallerIsCancelledMeanwhile() {
        Thread caller = Thread.currentThread();
        List<String> done = new ArrayList<>();
        try (Undo undo = new Undo()) {
            undo.add(() -> done.add("oldest"));
            undo.add(() -> {
                throw new IOException("one step's failure stops no other");
            });
            undo.add(() -> {
                caller.interrupt();
                Thread.sleep(1);
                done.add("newest");
            });
        }
        assertTrue(Thread.interrupted());
        assertEquals(List.of("newest", "oldest"), done);
    }
}
