package dev.ramet.core.internal.snapshot;

import dev.ramet.api.RametException;
import dev.ramet.api.hypervisor.Hypervisor;
import dev.ramet.api.hypervisor.MachineSpec;
import dev.ramet.api.hypervisor.Snapshotting;
import dev.ramet.api.hypervisor.Vmm;
import dev.ramet.api.memory.CloneMemory;
import dev.ramet.api.memory.MemoryBacking;
import dev.ramet.api.memory.SnapshotMemory;
import dev.ramet.api.process.Program;
import dev.ramet.api.vm.Attachment;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.Vm;
import dev.ramet.core.internal.host.Backends;
import dev.ramet.core.internal.link.Agent;
import dev.ramet.core.internal.link.GuestLink;
import dev.ramet.core.internal.link.Identity;
import dev.ramet.support.Undo;
import dev.ramet.support.service.BareRestoring;
import dev.ramet.support.service.Baselines;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Restores a VMM with nothing of Ramet's around it. */
record BareRestore(Hypervisor hypervisor, Duration guestTimeout) {
    BareRestore {
        if (!(hypervisor instanceof BareRestoring)) {
            throw RametException.unsupported(
                    "the hypervisor " + hypervisor.name() + " offers no bare restore to compare with");
        }
    }

    private record Bare(long pid, Duration untilFirstEcho, Agent agent, List<String> environment, Undo end)
            implements Baselines.BareVm {
        @Override
        public Duration timeFirstExec() {
            long began = System.nanoTime();
            agent.restore(new Identity("bare", "0".repeat(32), Optional.empty()));
            ProcessSpec command = new ProcessSpec(List.of("true"), environment, "/", "", null, false, false);
            try (Attachment running = agent.exec(command, Vm.Place.CONTAINER, false)) {
                running.exitStatus();
            }
            return Duration.ofNanos(System.nanoTime() - began);
        }

        @Override
        public void close() {
            end.close();
        }
    }

    /** The machine's folder has the saved files. The result takes over what is to be cleaned up. */
    Baselines.BareVm start(MachineSpec spec, SnapshotMemory saved, List<String> environment, Undo cleanUp)
            throws IOException {
        Path folder = spec.folder();
        Files.createDirectory(folder.resolve(Vmm.OWN_FOLDER));
        BareRestoring bare = (BareRestoring) hypervisor;
        Snapshotting restorer = Backends.snapshotting(hypervisor);
        // With no keeper there is no page server.
        MemoryBacking memory = restorer.memoryBackings().contains(MemoryBacking.PrivateFile.class)
                ? new MemoryBacking.PrivateFile(saved.file())
                : restorer.ownMemorySources().getFirst().open(new CloneMemory(folder, saved));
        Program program = bare.restoreBare(spec, memory);
        ProcessBuilder command = new ProcessBuilder(program.command())
                .directory(folder.toFile())
                .redirectInput(new File("/dev/null"))
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.DISCARD);
        command.environment().clear();
        command.environment().putAll(program.environment());

        long began = System.nanoTime();
        Process vmm = command.start();
        cleanUp.add(() -> vmm.destroyForcibly().waitFor());
        bare.awaitBare(spec);
        restorer.load(spec, vmm.pid(), memory);
        GuestLink link = new GuestLink(hypervisor.machine(spec, vmm.pid())::openLink);
        cleanUp.add(link);
        var _ = vmm.onExit().thenRun(link::close);
        link.awaitWelcome(guestTimeout);
        Duration took = Duration.ofNanos(System.nanoTime() - began);
        return new Bare(vmm.pid(), took, new Agent(link, guestTimeout), environment, cleanUp.handOver());
    }
}
