package dev.ramet.linux;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.ramet.support.Folders;
import dev.ramet.support.HostTool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The space that files take on the host, however a guest hides them. */
public final class DiskUsage {
    private static final HostTool DU = new HostTool("du", "coreutils");
    private static final Pattern TOTAL = Pattern.compile("([0-9]+)\t[^\n]*\n\\z");

    private DiskUsage() {}

    /** Of a file, or of a folder. Counts folders too, at any depth, and a file with many names once. */
    public static long of(Path path) throws IOException {
        return Files.isRegularFile(path, LinkOption.NOFOLLOW_LINKS)
                ? SparseFiles.allocatedBytes(path)
                : of(List.of(path));
    }

    /** Of all these together. Those that are gone count for nothing. */
    public static long of(List<Path> paths) throws IOException {
        if (paths.isEmpty()) {
            return 0;
        }
        ProcessBuilder command = DU.command("--summarize", "--total", "--block-size=1", "--");
        paths.forEach(path -> command.command().add(path.toString()));
        // Its status is passed over, since it fails whenever a file is deleted meanwhile.
        try (var printed =
                command.redirectError(ProcessBuilder.Redirect.DISCARD).start().getInputStream()) {
            Matcher total = TOTAL.matcher(new String(printed.readAllBytes(), US_ASCII));
            if (!total.find()) {
                throw new IOException("du could not measure " + paths);
            }
            return Long.parseLong(total.group(1));
        }
    }

    /** Of the deleted files that a process's children hold open, on the folder's file system. */
    public static long deletedButOpen(long parentPid, Path folder) throws IOException {
        Object device = Files.getAttribute(folder, "unix:dev");
        Set<Object> seen = new HashSet<>();
        long bytes = 0;
        for (String child : Files.readString(Path.of("/proc/%1$d/task/%1$d/children".formatted(parentPid)))
                .split(" ", -1)) {
            Path descriptors = Path.of("/proc", child, "fd");
            // pasta hides its own, and has no file of a guest.
            for (Path open : Files.isReadable(descriptors) ? Folders.list(descriptors) : List.<Path>of()) {
                try {
                    Map<String, Object> file = Files.readAttributes(open, "unix:dev,ino,nlink");
                    if (device.equals(file.get("dev"))
                            && Integer.valueOf(0).equals(file.get("nlink"))
                            && seen.add(file.get("ino"))) {
                        bytes += SparseFiles.allocatedBytes(open);
                    }
                } catch (IOException closed) {
                    // It takes no space any more.
                }
            }
        }
        return bytes;
    }
}
