package dev.ramet.simulation.internal.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.MappingIterator;
import dev.ramet.api.RametException;
import dev.ramet.api.service.SeedResult;
import dev.ramet.api.vm.Output;
import dev.ramet.api.vm.OutputReader;
import dev.ramet.support.Folders;
import dev.ramet.support.Json;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The files of one run. */
public record RunFolder(Path path) {
    public static final String HISTORY = "history.jsonl";
    public static final String LEDGER = "ledger.jsonl";
    public static final String LOGS = "logs.jsonl";
    public static final String JEPSEN_HISTORY = "history.edn";
    public static final String TRACE = "trace.txt";
    private static final String MANIFEST = "manifest.json";
    private static final String PAGE = "report.html";

    private static final List<String> RECORDS = List.of(HISTORY, JEPSEN_HISTORY, LEDGER, LOGS, TRACE);

    public static RunFolder ofSeed(Path sweep, long seed) {
        return new RunFolder(sweep.resolve("seed-" + seed));
    }

    /** Whether this is the folder of a seed, or of a sweep that has ended. */
    public boolean holdsResults() {
        return (Files.exists(manifest()) && Files.exists(path.resolve(HISTORY)))
                || (Files.exists(path.resolve(PAGE)) && Files.exists(path.resolve("junit.xml")));
    }

    /** All that another run's folder has but its manifest. */
    public void copyRecordsOf(RunFolder other) {
        try {
            for (Path file : other.records()) {
                Path copy = path.resolve(other.path.relativize(file));
                Files.createDirectories(copy.resolve("..").normalize());
                Files.copy(file, copy);
            }
        } catch (IOException e) {
            throw RametException.cannot("write to " + path, e);
        }
    }

    private List<Path> records() throws IOException {
        return Stream.concat(
                        RECORDS.stream().map(path::resolve).filter(Files::exists),
                        Folders.list(path.resolve("logs")).stream()
                                .filter(log -> log.toString().endsWith(".log")))
                .toList();
    }

    public static RunManifest read(Path manifest) {
        return RunManifest.FORMAT.read(manifest);
    }

    public Path manifest() {
        return path.resolve(MANIFEST);
    }

    /** Of what an earlier run wrote, and of nothing else. */
    public void clear() {
        try {
            Files.deleteIfExists(Files.createDirectories(path).resolve(MANIFEST));
            for (Path file : records()) {
                Files.delete(file);
            }
        } catch (IOException e) {
            throw RametException.cannot("write to " + path, e);
        }
    }

    public void write(String name, byte[] content) {
        try {
            Folders.replace(Files.createDirectories(path).resolve(name), content, false);
        } catch (IOException e) {
            throw RametException.cannot("write " + path.resolve(name), e);
        }
    }

    /** Keeps all that a service has printed, as {@code logs/SERVICE.log}. */
    public void writeLog(String service, OutputReader log) {
        String name = service + ".log";
        try (FileChannel file = FileChannel.open(
                Files.createDirectories(path.resolve("logs")).resolve(name),
                StandardOpenOption.CREATE,
                StandardOpenOption.TRUNCATE_EXISTING,
                StandardOpenOption.WRITE)) {
            for (Optional<Output> output = log.next(); output.isPresent(); output = log.next()) {
                file.write(output.get().bytes());
            }
        } catch (IOException e) {
            throw RametException.cannot("keep " + name, e);
        }
    }

    /** Writes {@code history.edn} from the {@code history.jsonl} that is here. */
    public void writeJepsenHistory() {
        try (MappingIterator<HistoryEntry> lines = open(HISTORY, HistoryEntry.class)) {
            write(JEPSEN_HISTORY, JepsenHistory.of(lines.readAll()).getBytes(UTF_8));
        } catch (IOException e) {
            throw RametException.cannot("read " + path.resolve(HISTORY), e);
        }
    }

    public RunManifest finish(RunManifest manifest) {
        RunManifest.FORMAT.write(manifest(), manifest);
        return manifest;
    }

    /** Writes {@code junit.xml} and {@code report.html} here, about runs whose folders are this one or below it. */
    public void report(String name, List<SeedResult> results) {
        write("junit.xml", JunitXml.of(name, results).getBytes(UTF_8));
        write(PAGE, HtmlReport.of(name, results).getBytes(UTF_8));
        ReportIndex.of(name, results, path).writeTo(path);
    }

    /**
     * Writes the page that shows this run again, as after it has been shrunk. The result is that page: a lone run's own,
     * or its sweep's. There is none if no report lists the run, or if another sweep has since replaced some of its runs.
     */
    public static Optional<Path> reportAgain(Path manifest) {
        Path run = manifest.toAbsolutePath().normalize();
        return Stream.iterate(run.getParent(), Objects::nonNull, Path::getParent)
                .limit(2)
                .flatMap(folder -> new RunFolder(folder).rewritePageOf(run).stream())
                .findFirst();
    }

    private Optional<Path> rewritePageOf(Path manifest) {
        return ReportIndex.in(path)
                .filter(index -> index.lists(path.relativize(manifest)) && index.isCurrentIn(path))
                .map(index -> {
                    write(PAGE, HtmlReport.of(index.name(), index.results(path)).getBytes(UTF_8));
                    return path.resolve(PAGE);
                });
    }

    /** Each is made smaller as it is read. A power cut may have taken the file, or its end. */
    <T> List<T> lines(String name, Class<T> type, UnaryOperator<T> smaller) {
        List<T> entries = new ArrayList<>();
        try (MappingIterator<T> lines = open(name, type)) {
            while (lines.hasNextValue()) {
                entries.add(smaller.apply(lines.nextValue()));
            }
        } catch (IOException e) {
            // What has been read is shown.
        }
        return entries;
    }

    /** A driver or service may print bytes that are not UTF-8, which Jackson's own decoder would refuse. */
    private <T> MappingIterator<T> open(String name, Class<T> type) throws IOException {
        return Json.MAPPER
                .readerFor(type)
                .readValues(new InputStreamReader(Files.newInputStream(path.resolve(name)), UTF_8));
    }
}
