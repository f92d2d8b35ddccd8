package dev.ramet.commands.internal.bench;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.VmInfo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Reads processes' memory from {@code /proc}. */
final class Memory {
    private Memory() {}

    /** A VM's keeper, and all that it started. */
    static Stream<ProcessHandle> processesOf(VmInfo vm) {
        ProcessHandle keeper = ProcessHandle.of(requireNonNull(vm.pid()))
                .flatMap(ProcessHandle::parent)
                .orElseThrow(() -> new RametException("the VM " + vm.name() + " ended during the benchmark"));
        return Stream.concat(Stream.of(keeper), keeper.descendants());
    }

    static double proportional(Stream<ProcessHandle> processes) {
        return processes.mapToDouble(Memory::proportional).sum();
    }

    /** What it shares with no other clone, whoever else is running. */
    static double anonymousInVmm(VmInfo vm) {
        return mebibytes(ProcessHandle.of(requireNonNull(vm.pid())).orElseThrow(), "status", "RssAnon:");
    }

    /** As pasta is once it has filled its buffers. */
    static boolean isUnderSeccomp(ProcessHandle process) {
        return number(process, "status", "Seccomp:") > 0;
    }

    static double residentInDaemon() {
        return resident(ProcessHandle.current());
    }

    /** pasta hides its mappings from all but root. Its resident size, which is never less, then stands in. */
    private static double proportional(ProcessHandle process) {
        try {
            return mebibytes(process, "smaps_rollup", "Pss:");
        } catch (RametException e) {
            return resident(process);
        }
    }

    private static double resident(ProcessHandle process) {
        return mebibytes(process, "status", "VmRSS:");
    }

    private static double mebibytes(ProcessHandle process, String file, String field) {
        return (double) number(process, file, field) / 1024;
    }

    private static long number(ProcessHandle process, String file, String field) {
        try (Stream<String> lines = Files.lines(Path.of("/proc/" + process.pid() + "/" + file))) {
            return lines.filter(line -> line.startsWith(field))
                    .mapToLong(line -> Long.parseLong(line.replaceAll("[^0-9]", "")))
                    .sum();
        } catch (IOException e) {
            throw RametException.cannot("read the memory of process " + process.pid(), e);
        }
    }
}
