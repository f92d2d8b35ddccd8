package dev.ramet.benchmark.internal;

import dev.ramet.support.Json;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/** A home with a daemon of its own, for what the one that runs the benchmark cannot undergo. */
final class ScratchHome implements AutoCloseable {
    private final Undo cleanUp = new Undo();
    final Path folder;

    ScratchHome(Rig rig) throws IOException {
        folder = Rig.newFolder(cleanUp);
        cleanUp.add(() -> rig.rametAt(home(), "daemon", "stop"));
        cleanUp.add(() -> rig.rametAt(home(), "rm", "--force", "--time", "0", "--all"));
    }

    Map<String, String> variables() {
        return Map.of("RAMET_HOME", "" + home());
    }

    /** The last line of what a program has printed, which follows its commands' progress. */
    static <T> T result(String printed, Class<T> type) throws IOException {
        return Json.MAPPER.readValue(printed.lines().toList().getLast(), type);
    }

    private Path home() {
        return folder.resolve("home");
    }

    @Override
    public void close() {
        cleanUp.close();
    }
}
