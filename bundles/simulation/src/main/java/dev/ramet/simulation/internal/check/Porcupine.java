package dev.ramet.simulation.internal.check;

import dev.ramet.api.Architecture;
import dev.ramet.api.RametException;
import dev.ramet.support.Folders;
import dev.ramet.support.HostTool;
import dev.ramet.support.Json;
import dev.ramet.support.Resources;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;

/** Runs the program of {@code src/main/go}, which the bundle carries. The search's memory is thus not the daemon's. */
final class Porcupine {
    /** The program keeps the limit itself, so that it also ends if the daemon does. */
    private static final Duration GRACE = Duration.ofSeconds(10);

    private static final String ADVICE =
            "; spread the operations over more keys, write each value only once, or run fewer at a time";

    /** An operation that finds one numbered value in its register and leaves another, between two lines of the history. */
    record Step(int from, int to, int call, int end) {
        /** What a write finds. */
        static final int ANY = -1;
    }

    private Porcupine() {}

    /** For each register, the place in its list of the step whose end first makes its history not linearizable. */
    static List<OptionalInt> guilty(List<List<Step>> registers, Duration limit) {
        String printed = run(registers, limit);
        return switch (printed) {
            case "time" ->
                throw RametException.exhausted(
                        "linearizability was not decided within " + limit.toMillis() + " ms" + ADVICE);
            case "memory" -> throw RametException.exhausted("linearizability was not decided within 2 GiB" + ADVICE);
            default ->
                printed.lines()
                        .map(Integer::parseInt)
                        .map(place -> place < 0 ? OptionalInt.empty() : OptionalInt.of(place))
                        .toList();
        };
    }

    private static String run(List<List<Step>> registers, Duration limit) {
        try (Undo afterwards = new Undo()) {
            Path folder = Files.createTempDirectory("ramet-check");
            afterwards.add(() -> Folders.delete(folder));
            Path input = folder.resolve("registers.json");
            Json.MAPPER.writeValue(input.toFile(), registers);
            return new HostTool(unpack(folder).toString(), "ramet")
                    .run(limit.plus(GRACE), input.toString(), Long.toString(limit.toMillis()));
        } catch (IOException e) {
            throw RametException.cannot("run the linearizability checker", e);
        }
    }

    private static Path unpack(Path folder) throws IOException {
        String name = "check-registers-" + Architecture.HOST.word();
        Path program = folder.resolve(name);
        Files.write(program, Resources.read(Porcupine.class, name));
        Files.setPosixFilePermissions(program, PosixFilePermissions.fromString("r-x------"));
        if (!Files.isExecutable(program)) {
            throw RametException.unavailable(folder.getParent() + " is mounted noexec, so the linearizability checker"
                    + " cannot run; start the daemon with RAMET_JAVA_OPTIONS=-Djava.io.tmpdir=FOLDER");
        }
        return program;
    }
}
