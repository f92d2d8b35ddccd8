package dev.ramet.simulation.internal.cluster;

import dev.ramet.api.RametException;
import dev.ramet.simulation.internal.file.Scenario;
import dev.ramet.simulation.internal.file.SimFile;
import dev.ramet.simulation.internal.report.RunFolder;
import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Chooses the files of a project that go to a sweep's pods, for the drivers and checks that run on the host. Hidden ones stay behind,
 * since that is where a project keeps its logins and its history.
 */
public final class ProjectFiles extends SimpleFileVisitor<Path> {
    static final long MAX_BYTES = 64L << 20;

    private final Path project;
    private final Path out;
    private final SortedMap<String, Path> found = new TreeMap<>();
    private long bytes;

    private ProjectFiles(Path project, Path out) {
        this.project = project;
        this.out = out;
    }

    /** By their paths in the project. There are none if every command runs in a service. */
    public static SortedMap<String, Path> of(SimFile file, Path out) {
        List<Scenario.Step> steps = Stream.concat(
                        file.scenario().drivers().stream().map(Scenario.Workload::step),
                        file.scenario().allChecks())
                .filter(Scenario.Step::isHostCommand)
                .toList();
        ProjectFiles files = new ProjectFiles(file.system().directory(), out);
        if (steps.isEmpty()) {
            return files.found;
        }
        try {
            // The dot lets the project's folder itself be a link.
            Files.walkFileTree(files.project.resolve("."), files);
        } catch (IOException e) {
            throw RametException.cannot("read the project", e);
        }
        file.pathsNamedBy(steps).forEach(files::requireSent);
        return files.found;
    }

    /** A check whose script is missing would fail, and so report a violation that is none. */
    private void requireSent(Path named) {
        if (found.values().stream().noneMatch(file -> file.startsWith(named))) {
            throw RametException.unsupported(
                    "a driver or check names %s, which would not reach the cluster; only plain files that are in %s, and not hidden, do"
                            .formatted(named, project));
        }
    }

    @Override
    public FileVisitResult preVisitDirectory(Path visited, BasicFileAttributes attributes) {
        Path folder = visited.normalize();
        boolean derived = folder.equals(out) || folder.endsWith("__pycache__") || new RunFolder(folder).holdsResults();
        return !folder.equals(project) && (derived || isHidden(folder))
                ? FileVisitResult.SKIP_SUBTREE
                : FileVisitResult.CONTINUE;
    }

    @Override
    public FileVisitResult visitFile(Path visited, BasicFileAttributes attributes) {
        Path file = visited.normalize();
        if (attributes.isRegularFile() && !isHidden(file)) {
            found.put(project.relativize(file).toString(), file);
            bytes += attributes.size();
        }
        if (found.size() > Zips.MAX_FILES || bytes > MAX_BYTES) {
            throw RametException.invalid(
                    "%s has over %d MiB or %,d files, all of which every pod would fetch; give the simulation a folder of its own"
                            .formatted(project, MAX_BYTES >> 20, Zips.MAX_FILES));
        }
        return FileVisitResult.CONTINUE;
    }

    private static boolean isHidden(Path path) {
        return String.valueOf(path.getFileName()).startsWith(".");
    }
}
