package dev.ramet.core.internal.lifecycle;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.GuestUsage;
import dev.ramet.api.vm.Output;
import dev.ramet.core.internal.link.Agent;
import dev.ramet.core.internal.link.GuestChannel;
import dev.ramet.support.Cancellation;
import dev.ramet.support.Deadline;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Reads a guest's counters from its kernel's files. A line that does not have its file's form is passed over. */
final class GuestMeter {
    private static final List<String> COMMAND = List.of(
            "cat",
            "/proc/meminfo",
            "/proc/net/dev",
            "/proc/diskstats",
            Agent.CGROUP + "cgroup.threads",
            Agent.CGROUP + "cpu.stat",
            Agent.CGROUP + "memory.stat");
    private static final int MAX_BYTES = 1 << 20;
    private static final int SECTOR_BYTES = 512;
    private static final String NUMBER = "[0-9]{1,18}";
    private static final Pattern MEMORY = Pattern.compile("(MemTotal|MemAvailable): [0-9]{1,12} kB");
    private static final Pattern INTERFACE = Pattern.compile("eth[0-9]:( " + NUMBER + "){16}");
    private static final Pattern DISK = Pattern.compile("[0-9]{1,4} [0-9]{1,4} vd[a-z]( [0-9]{1,15}){7} .*");
    private static final Pattern THREAD = Pattern.compile(NUMBER);

    private static final Pattern COUNTER = Pattern.compile("[a-z_]{1,64} " + NUMBER);

    private GuestMeter() {}

    static Optional<GuestUsage> read(Agent agent) {
        try (GuestChannel channel = agent.execUnfrozen(COMMAND);
                Deadline _ = new Deadline(agent.timeout(), channel::close)) {
            StringBuilder text = new StringBuilder();
            for (Optional<Output> output = channel.next(); output.isPresent(); output = channel.next()) {
                if (text.append(ISO_8859_1.decode(output.get().bytes())).length() > MAX_BYTES) {
                    return Optional.empty();
                }
            }
            // The status is 1 if the kernel has no memory controller.
            return channel.exitStatus() <= 1 ? Optional.of(parse(text.toString())) : Optional.empty();
        } catch (RametException e) {
            Cancellation.rethrowIfCancelled(e);
            return Optional.empty();
        }
    }

    static GuestUsage parse(String text) {
        long memoryKib = 0;
        long tasks = 0;
        Map<String, Long> cgroup = new TreeMap<>();
        Map<String, GuestUsage.Traffic> interfaces = new TreeMap<>();
        List<GuestUsage.Transfers> disks = new ArrayList<>();
        for (String padded : text.lines().toList()) {
            String[] words = padded.replace(":", ": ").strip().split("\\s+");
            String line = String.join(" ", words);
            if (MEMORY.matcher(line).matches()) {
                memoryKib += Long.parseLong(words[1]) * (words[0].equals("MemTotal:") ? 1 : -1);
            } else if (INTERFACE.matcher(line).matches()) {
                interfaces.put(words[0].replace(":", ""), new GuestUsage.Traffic(flow(words, 1), flow(words, 9)));
            } else if (DISK.matcher(line).matches()) {
                disks.add(new GuestUsage.Transfers(
                        Integer.parseInt(words[0]),
                        Integer.parseInt(words[1]),
                        Long.parseLong(words[5]) * SECTOR_BYTES,
                        Long.parseLong(words[9]) * SECTOR_BYTES));
            } else if (THREAD.matcher(line).matches()) {
                tasks++;
            } else if (COUNTER.matcher(line).matches()) {
                cgroup.put(words[0], Long.parseLong(words[1]));
            }
        }
        return new GuestUsage(memoryKib << 10, tasks, interfaces, disks, cgroup);
    }

    private static GuestUsage.Flow flow(String[] words, int first) {
        return new GuestUsage.Flow(
                Long.parseLong(words[first]),
                Long.parseLong(words[first + 1]),
                Long.parseLong(words[first + 2]),
                Long.parseLong(words[first + 3]));
    }
}
