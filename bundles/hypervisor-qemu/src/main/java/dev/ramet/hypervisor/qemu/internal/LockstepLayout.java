package dev.ramet.hypervisor.qemu.internal;

import dev.ramet.api.hypervisor.Grant;
import dev.ramet.api.hypervisor.Lockstepping;
import dev.ramet.api.hypervisor.MachineSpec;
import dev.ramet.api.hypervisor.Vmm;
import dev.ramet.api.process.Program;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The memory of an exact machine as QEMU has it: the guest's RAM, the mailbox, and the mapped files. QEMU puts all but the
 * first 3 GiB above 4 GiB, where the firmware leaves it alone.
 */
record LockstepLayout(MachineSpec spec, List<String> mapped) {
    static final String LIBRARY = "lockstep.so";
    private static final long HOLE_BYTES = 1L << 30;

    /** The spec with all of that as its memory. */
    MachineSpec whole() {
        return new MachineSpec(
                spec.folder(),
                spec.accelerator(),
                spec.cpus(),
                (int) (offsetOf(mapped.size()) >> 20),
                spec.image(),
                spec.disk(),
                spec.cards(),
                spec.rates(),
                spec.memory());
    }

    List<String> kernelArguments() {
        long mailbox = spec.memoryBytes() + HOLE_BYTES;
        return List.of(
                "console=ttyS0",
                // A console that the host is slow to read would hold the guest up.
                "loglevel=1",
                "panic=-1",
                "reboot=t",
                "tsc_early_khz=1000000",
                "tsc=reliable",
                "mitigations=off",
                "no5lvl",
                "swiotlb=noforce",
                "memmap=%d$%d".formatted(Lockstepping.MAILBOX_BYTES, mailbox),
                "memmap=%d!%d".formatted(offsetOf(mapped.size()) - offsetOf(0), offsetOf(0) + HOLE_BYTES),
                "ramet_mailbox=" + mailbox);
    }

    /** Adds what {@code lockstep.so} needs to a VMM that has the memory library. */
    Vmm complete(Vmm vmm) {
        List<String> files = new ArrayList<>(mapped);
        files.add(LIBRARY);
        Map<String, String> environment = new HashMap<>(vmm.program().environment());
        environment.merge("LD_PRELOAD", " ./" + LIBRARY, String::concat);
        environment.put("RAMET_LOCKSTEP_FD", "" + Vmm.FIRST_SOCKET_DESCRIPTOR);
        environment.put("RAMET_MAILBOX", "" + spec.memoryBytes());
        environment.put(
                "RAMET_MAPPED",
                IntStream.range(0, mapped.size())
                        .mapToObj(index -> offsetOf(index) + " " + mapped.get(index) + " ")
                        .collect(Collectors.joining()));
        if (Files.exists(spec.folder().resolve(Lockstepping.CHANGES_FILE))) {
            environment.put("RAMET_CHANGES", Lockstepping.CHANGES_FILE);
            files.add(Lockstepping.CHANGES_FILE);
        }
        return new Vmm(
                new Program(vmm.program().command(), environment),
                Stream.concat(vmm.grants().stream(), files.stream().map(Grant::read))
                        .toList(),
                vmm.tap(),
                CommandLine.LOCKSTEP_SOCKETS,
                List.of());
    }

    private long offsetOf(int file) {
        return spec.memoryBytes()
                + Lockstepping.MAILBOX_BYTES
                + mapped.stream()
                        .limit(file)
                        .mapToLong(name -> Lockstepping.span(
                                spec.folder().resolve(name).toFile().length()))
                        .sum();
    }
}
