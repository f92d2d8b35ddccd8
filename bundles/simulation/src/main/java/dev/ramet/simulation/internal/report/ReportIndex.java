package dev.ramet.simulation.internal.report;

import dev.ramet.api.RametException;
import dev.ramet.api.service.SeedResult;
import dev.ramet.support.Digests;
import dev.ramet.support.StoredFormat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Which runs a report is about. The folders beside it cannot say, since an earlier sweep may have left some. */
record ReportIndex(String name, List<Run> runs) {
    private static final String FILE = "report.json";
    private static final StoredFormat<ReportIndex> FORMAT = StoredFormat.first("report's index", ReportIndex.class);

    /**
     * One of them.
     *
     * @param manifest relative to the report's folder, which may be moved
     * @param digest of the manifest's bytes
     */
    record Run(Path manifest, String digest) {}

    static ReportIndex of(String name, List<SeedResult> results, Path folder) {
        return new ReportIndex(
                name,
                results.stream()
                        .map(result -> new Run(
                                folder.toAbsolutePath()
                                        .relativize(result.manifest().toAbsolutePath()),
                                digestOf(result.manifest())))
                        .toList());
    }

    static Optional<ReportIndex> in(Path folder) {
        return Optional.of(folder.resolve(FILE)).filter(Files::exists).map(FORMAT::read);
    }

    void writeTo(Path folder) {
        FORMAT.writeVolatile(folder.resolve(FILE), this);
    }

    boolean lists(Path manifest) {
        return runs.stream().anyMatch(run -> run.manifest().equals(manifest));
    }

    boolean isCurrentIn(Path folder) {
        return runs.stream().allMatch(run -> {
            Path manifest = folder.resolve(run.manifest());
            return Files.exists(manifest) && digestOf(manifest).equals(run.digest());
        });
    }

    List<SeedResult> results(Path folder) {
        return runs.stream()
                .map(run -> folder.resolve(run.manifest()))
                .map(manifest -> RunFolder.read(manifest).result(manifest))
                .toList();
    }

    private static String digestOf(Path manifest) {
        try {
            return Digests.of(manifest);
        } catch (IOException e) {
            throw RametException.cannot("read " + manifest, e);
        }
    }
}
