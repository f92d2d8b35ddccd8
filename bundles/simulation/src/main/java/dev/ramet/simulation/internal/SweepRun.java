package dev.ramet.simulation.internal;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.RametException;
import dev.ramet.api.service.SeedResult;
import dev.ramet.api.service.Simulations;
import dev.ramet.simulation.internal.file.Plan;
import dev.ramet.simulation.internal.report.Assertion;
import dev.ramet.simulation.internal.report.RunFolder;
import dev.ramet.support.Parallel;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Runs many seeds. A marker in the folder says that a sweep has not ended, and since when; only then are results taken over. */
record SweepRun(Runner runner, Simulations.Sweep sweep) {
    private static final String MARKER = "unfinished";

    /** Of exact seeds that pass, the first is run twice, and then one in this many. */
    private static final int REPEATED_ONE_IN = 10;

    /** A place where seeds run. */
    interface Seeds {
        /** Gives one result for each, in any order and from any thread, once its folder is written. */
        void run(Set<Long> wanted, Consumer<SeedResult> done);
    }

    List<SeedResult> run(Seeds seeds) {
        Path marker = sweep.out().resolve(MARKER);
        Map<Long, SeedResult> results = new ConcurrentHashMap<>();
        try (FileChannel lock = FileChannel.open(
                Files.createDirectories(sweep.out()).resolve(MARKER),
                StandardOpenOption.CREATE,
                StandardOpenOption.WRITE)) {
            if (lock.tryLock() == null) {
                throw new OverlappingFileLockException();
            }
            FileTime began = Files.getLastModifiedTime(marker);
            sweep.seeds().forEach(seed -> earlier(seed, began).ifPresent(result -> results.put(seed, result)));
            if (!results.isEmpty()) {
                runner.say(
                        "Resuming: " + results.size() + " of " + sweep.seeds().size() + " seeds are done");
            }
            runRest(seeds, results);
            List<SeedResult> all = sweep.seeds().stream()
                    .map(seed -> requireNonNull(results.get(seed)))
                    .toList();
            new RunFolder(sweep.out()).report(runner.file().system().name(), all);
            Assertion.neverMet(all.stream().flatMap(result -> RunFolder.read(result.manifest()).assertions().stream()))
                    .forEach(unmet -> runner.say(unmet.notice()));
            Files.delete(marker);
            return all;
        } catch (OverlappingFileLockException e) {
            throw new RametException(
                    RametException.Kind.CONFLICT,
                    "another sweep is writing to " + sweep.out() + "; give this one its own --out",
                    e);
        } catch (IOException e) {
            throw RametException.cannot("write to " + sweep.out(), e);
        }
    }

    private void runRest(Seeds seeds, Map<Long, SeedResult> results) {
        Set<Long> wanted = sweep.seeds().stream()
                .filter(seed -> !results.containsKey(seed))
                .collect(Collectors.toSet());
        seeds.run(wanted, result -> {
            synchronized (results) {
                results.put(result.seed(), result);
                runner.say(line(result, results.size(), sweep.seeds().size()));
            }
        });
    }

    /** Runs seeds on this host. */
    void runHere(Set<Long> wanted, Consumer<SeedResult> done) {
        Parallel.forEach(
                IntStream.range(0, sweep.seeds().size())
                        .filter(index -> wanted.contains(sweep.seeds().get(index)))
                        .boxed()
                        .toList(),
                sweep.jobs(),
                index -> {
                    long seed = sweep.seeds().get(index);
                    done.accept(runner.run(
                            Plan.of(runner.file().scenario(), seed),
                            RunFolder.ofSeed(sweep.out(), seed),
                            isRepeated(index)));
                });
    }

    static boolean isRepeated(int index) {
        return index % REPEATED_ONE_IN == 0;
    }

    static String line(SeedResult result, int done, int all) {
        String verdict = switch (result.verdict()) {
            case PASS -> "pass";
            case INCONCLUSIVE -> "inconclusive: " + result.error();
            case VIOLATED -> "violated " + result.violations().getFirst().property();
            case ERROR -> "error: " + result.error();
        };
        return "[%d/%d] seed %d: %s".formatted(done, all, result.seed(), verdict);
    }

    private Optional<SeedResult> earlier(long seed, FileTime began) {
        RunFolder folder = RunFolder.ofSeed(sweep.out(), seed);
        try {
            if (!Files.exists(folder.manifest())
                    || Files.getLastModifiedTime(folder.manifest()).compareTo(began) <= 0) {
                return Optional.empty();
            }
            return Optional.of(RunFolder.read(folder.manifest()))
                    .filter(run -> run.error() == null && run.subject().equals(runner.subject(folder)))
                    .map(run -> run.result(folder.manifest()));
        } catch (IOException | RametException e) {
            return Optional.empty();
        }
    }
}
