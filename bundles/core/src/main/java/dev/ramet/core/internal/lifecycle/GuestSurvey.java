package dev.ramet.core.internal.lifecycle;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.FileChange;
import dev.ramet.api.vm.GuestProcess;
import dev.ramet.api.vm.MountSpec;
import dev.ramet.core.internal.link.Agent;
import dev.ramet.core.internal.link.GuestChannel;
import dev.ramet.core.internal.link.GuestStreams;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads the lists of {@code agent/survey.c}. An item that does not have its list's form is passed over. */
final class GuestSurvey {
    private static final int MAX_BYTES = 64 << 20;
    private static final int MILLIS_PER_TICK = 10;
    private static final int PAGE_BYTES = 4096;
    private static final int FIRST_PTS_MAJOR = 136;
    private static final Pattern STAT =
            Pattern.compile("(?s)([0-9]{1,9}) \\((.*)\\) ([A-Za-z]) ([0-9]{1,9})(?: \\S+){2} (-?[0-9]{1,9})(?: \\S+){6}"
                    + " ([0-9]{1,15}) ([0-9]{1,15})(?: \\S+){6} ([0-9]{1,15}) \\S+ ([0-9]{1,12}) .*");
    /** What the agent adds to every container. */
    private static final List<String> MOUNT_POINTS =
            List.of("/dev", "/proc", "/sys", "/etc/hostname", "/etc/hosts", "/etc/resolv.conf", "/etc/machine-id");

    private GuestSurvey() {}

    static List<GuestProcess> processes(Agent agent) {
        try {
            return processes(items(agent.builtIn(List.of("processes"), false)));
        } catch (IOException e) {
            throw RametException.cannot("list the processes", e);
        }
    }

    static List<GuestProcess> processes(List<String> items) {
        String seconds = items.getFirst().split("\\.", 2)[0];
        Duration uptime = Duration.ofSeconds(seconds.matches("[0-9]{1,12}") ? Long.parseLong(seconds) + 1 : 0);
        List<GuestProcess> processes = new ArrayList<>();
        for (int index = 1; index + 2 < items.size(); index += 3) {
            Matcher stat = STAT.matcher(items.get(index + 1));
            if (stat.matches()) {
                int terminal = Integer.parseInt(stat.group(5));
                processes.add(new GuestProcess(
                        Long.parseLong(stat.group(1)),
                        Long.parseLong(stat.group(4)),
                        items.get(index),
                        stat.group(3),
                        terminal >> 8 == FIRST_PTS_MAJOR ? "pts/" + (terminal & 0xFF) : "",
                        uptime.minus(ticks(stat.group(8))),
                        ticks(stat.group(6)).plus(ticks(stat.group(7))),
                        Long.parseLong(stat.group(9)) * PAGE_BYTES,
                        items.get(index + 2).isEmpty() ? "[" + stat.group(2) + "]" : items.get(index + 2)));
            }
        }
        processes.sort(Comparator.comparingLong(GuestProcess::pid));
        return processes;
    }

    static List<FileChange> changes(Agent agent, List<MountSpec> mounts) throws IOException {
        Set<String> mountPoints = Stream.concat(
                        MOUNT_POINTS.stream(), mounts.stream().map(MountSpec::target))
                .collect(Collectors.toSet());
        NavigableMap<String, FileChange.Kind> changes = new TreeMap<>();
        for (String item : items(agent.builtInUnfrozen(List.of("changes"), false))) {
            if (item.matches("(?s)[CAD]/.*") && !mountPoints.contains(item.substring(1))) {
                changes.put(
                        item.substring(1),
                        switch (item.charAt(0)) {
                            case 'A' -> FileChange.Kind.ADDED;
                            case 'D' -> FileChange.Kind.DELETED;
                            default -> FileChange.Kind.CHANGED;
                        });
            }
        }
        if (changes.subMap("/etc/", "/etc0").isEmpty()) {
            changes.remove("/etc");
        }
        return changes.entrySet().stream()
                .map(change -> new FileChange(change.getValue(), change.getKey()))
                .toList();
    }

    private static Duration ticks(String count) {
        return Duration.ofMillis(Long.parseLong(count) * MILLIS_PER_TICK);
    }

    private static List<String> items(GuestChannel command) throws IOException {
        try (GuestStreams guest = new GuestStreams(command)) {
            byte[] bytes = guest.output().readNBytes(MAX_BYTES);
            if (bytes.length == MAX_BYTES) {
                throw new IOException("the list is over the limit of 64 MiB");
            }
            return List.of(new String(bytes, UTF_8).split("\0", -1));
        }
    }
}
