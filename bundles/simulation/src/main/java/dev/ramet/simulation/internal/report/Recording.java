package dev.ramet.simulation.internal.report;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.ramet.api.RametException;
import dev.ramet.api.service.SeedResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A run's folder, read for showing: each list is in the order of time, and each value is a short text.
 *
 * @param file the manifest's
 * @param damage why the history cannot be shown, if so
 * @param guilty the operations that a violation names
 */
record Recording(
        Path file,
        RunManifest manifest,
        @Nullable String damage,
        List<Operation> operations,
        List<Operation> guilty,
        List<LogEntry> logs,
        List<LedgerEntry> calls) {

    static Recording of(Path file) {
        RunManifest manifest = RunFolder.read(file);
        RunFolder folder = new RunFolder(requireNonNull(file.toAbsolutePath().getParent()));
        List<Operation> operations = List.of();
        String damage = null;
        try {
            operations = Operation.in(folder.lines(RunFolder.HISTORY, HistoryEntry.class, Recording::shortened));
        } catch (RametException e) {
            damage = e.getMessage();
        }
        Set<SeedResult.OperationId> named = manifest.violations().stream()
                .flatMap(violation -> violation.operations().stream())
                .collect(Collectors.toSet());
        return new Recording(
                file,
                manifest,
                damage,
                operations,
                operations.stream().filter(one -> named.contains(one.id())).toList(),
                folder.lines(RunFolder.LOGS, LogEntry.class, Recording::shortened).stream()
                        .sorted(Comparator.comparingLong(LogEntry::timeMs))
                        .toList(),
                folder.lines(RunFolder.LEDGER, LedgerEntry.class, Recording::shortened).stream()
                        .sorted(Comparator.comparingLong(LedgerEntry::timeMs))
                        .toList());
    }

    /** The guilty operations of one violation. */
    List<Operation> guiltyOf(SeedResult.Violation violation) {
        Set<SeedResult.OperationId> named = Set.copyOf(violation.operations());
        return guilty.stream().filter(one -> named.contains(one.id())).toList();
    }

    /** The earliest guilty operation of the first violation that has any. */
    Optional<Operation> culprit() {
        return manifest.violations().stream()
                .map(this::guiltyOf)
                .filter(named -> !named.isEmpty())
                .findFirst()
                .map(List::getFirst);
    }

    /** The moment to look at: when the culprit was invoked, or else when the drivers ended. */
    long focusMs() {
        return culprit()
                .map(Operation::startMs)
                .orElseGet(() -> manifest.phases().stream()
                        .filter(phase -> phase.name().equals("drivers"))
                        .map(RunManifest.Span::endMs)
                        .findFirst()
                        .orElse(manifest.plan().durationMs()));
    }

    List<RunManifest.Span> faults() {
        return manifest.faults().stream()
                .sorted(Comparator.comparingLong(RunManifest.Span::startMs))
                .toList();
    }

    /** The manifest of the shrunk run, unless that is left from an earlier sweep of another file or system. */
    Optional<Path> shrunk() {
        Path other = file.resolveSibling("shrunk").resolve(file.getFileName());
        if (manifest.violations().isEmpty() || !Files.exists(other)) {
            return Optional.empty();
        }
        try {
            RunManifest small = RunFolder.read(other);
            boolean sameRun = small.plan().seed() == manifest.plan().seed()
                    && small.subject().digest().equals(manifest.subject().digest())
                    && small.subject().snapshot().equals(manifest.subject().snapshot());
            return sameRun || Files.getLastModifiedTime(other).compareTo(Files.getLastModifiedTime(file)) > 0
                    ? Optional.of(other)
                    : Optional.empty();
        } catch (IOException | RametException e) {
            // A leftover that cannot be read must not cost the sweep its report.
            return Optional.empty();
        }
    }

    private static HistoryEntry shortened(HistoryEntry entry) {
        JsonNode value = entry.value();
        String text = value == null || value.isNull() ? "" : Markup.shortened(value.toString(), Detail.MAX_TEXT);
        return new HistoryEntry(
                entry.timeMs(), entry.driver(), entry.id(), entry.type(), entry.operation(), TextNode.valueOf(text));
    }

    private static LogEntry shortened(LogEntry entry) {
        return new LogEntry(
                entry.timeMs(), entry.service(), Markup.shortened(entry.text().stripTrailing(), Detail.MAX_TEXT));
    }

    private static LedgerEntry shortened(LedgerEntry call) {
        return new LedgerEntry(
                call.timeMs(),
                call.service(),
                call.host(),
                call.method(),
                call.path(),
                Map.of(),
                Markup.shortened(call.body(), Detail.MAX_TEXT),
                call.status(),
                call.hungUp());
    }
}
