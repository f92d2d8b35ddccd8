package dev.ramet.simulation.internal.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.RametException;
import dev.ramet.api.service.SeedResult;
import dev.ramet.api.vm.Output;
import dev.ramet.api.vm.OutputReader;
import dev.ramet.support.Folders;
import dev.ramet.support.Json;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The files of one run. */
public record RunFolder(Path path) {
    public static final String HISTORY = "history.jsonl";
    public static final String LEDGER = "ledger.jsonl";
    public static final String LOGS = "logs.jsonl";
    private static final String MANIFEST = "manifest.json";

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
            Files.deleteIfExists(path.resolve(HISTORY));
            Files.deleteIfExists(path.resolve(LEDGER));
            Files.deleteIfExists(path.resolve(LOGS));
            for (Path log : Folders.list(path.resolve("logs"))) {
                if (log.toString().endsWith(".log")) {
                    Files.delete(log);
                }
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

    public void write(String name, OutputReader log) {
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

    public RunManifest finish(RunManifest manifest) {
        RunManifest.FORMAT.write(manifest(), manifest);
        return manifest;
    }

    /** Writes {@code junit.xml} and {@code report.html} here, about runs whose folders are this one or below it. */
    public void report(String name, List<SeedResult> results) {
        write("junit.xml", JunitXml.of(name, results).getBytes(UTF_8));
        write("report.html", new HtmlReport(name, path).of(results).getBytes(UTF_8));
    }

    /** A power cut may have taken the file, or its end. */
    <T> List<T> lines(String name, Class<T> type, int limit) {
        List<T> entries = new ArrayList<>();
        try (BufferedReader reader = Files.newBufferedReader(path.resolve(name))) {
            for (String line = reader.readLine(); line != null && entries.size() < limit; line = reader.readLine()) {
                entries.add(Json.MAPPER.readValue(line, type));
            }
        } catch (IOException e) {
            // What has been read is shown.
        }
        return entries;
    }
}
