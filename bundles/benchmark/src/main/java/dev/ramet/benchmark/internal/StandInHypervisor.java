package dev.ramet.benchmark.internal;

import dev.ramet.api.Availability;
import dev.ramet.api.RametException;
import dev.ramet.api.guest.Guest;
import dev.ramet.api.hypervisor.Accelerator;
import dev.ramet.api.hypervisor.Grant;
import dev.ramet.api.hypervisor.Hypervisor;
import dev.ramet.api.hypervisor.Machine;
import dev.ramet.api.hypervisor.MachineSpec;
import dev.ramet.api.hypervisor.Snapshotting;
import dev.ramet.api.hypervisor.Vmm;
import dev.ramet.api.memory.MemoryBacking;
import dev.ramet.api.process.Program;
import dev.ramet.api.storage.DiskFormat;
import dev.ramet.linux.SparseFiles;
import dev.ramet.linux.UnixSockets;
import java.io.IOException;
import java.nio.channels.ByteChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Runs {@code native/tools/stand-in-vmm.c}, which has no guest. It is registered only while {@link CostBench} runs. */
record StandInHypervisor(Path program) implements Hypervisor, Snapshotting {
    private static final String LINK_SOCKET = "link.sock";

    @Override
    public String name() {
        return "stand-in";
    }

    @Override
    public Availability availability() {
        return new Availability.Available();
    }

    @Override
    public Set<Accelerator> accelerators() {
        return Set.of(Accelerator.EMULATED);
    }

    @Override
    public Set<DiskFormat> diskFormats() {
        return Set.of(DiskFormat.RAW, DiskFormat.QCOW2);
    }

    @Override
    public String version() {
        return "1";
    }

    @Override
    public String fingerprint() {
        return program.toString();
    }

    @Override
    public Vmm boot(MachineSpec spec, Guest guest) {
        return vmm(spec);
    }

    @Override
    public Machine machine(MachineSpec spec, long pid) {
        return new Machine() {
            @Override
            public ByteChannel openLink() throws IOException {
                return UnixSockets.connect(spec.folder().resolve(LINK_SOCKET));
            }

            @Override
            public void pause() {}

            @Override
            public void resume() {}
        };
    }

    @Override
    public Set<Class<? extends MemoryBacking>> memoryBackings() {
        return Set.of(MemoryBacking.PrivateFile.class);
    }

    @Override
    public void save(MachineSpec spec, long pid, Path target) {
        try {
            SparseFiles.create(target.resolve(MEMORY_FILE), spec.memoryBytes()).close();
        } catch (IOException e) {
            throw RametException.cannot("save the stand-in", e);
        }
    }

    @Override
    public Vmm restore(MachineSpec spec, MemoryBacking memory) {
        return vmm(spec);
    }

    @Override
    public void load(MachineSpec spec, long pid, MemoryBacking memory) {}

    private Vmm vmm(MachineSpec spec) {
        return new Vmm(
                new Program(List.of(program.toString()), Map.of()),
                Grant.drives(spec),
                Vmm.TapAccess.DESCRIPTOR,
                List.of(LINK_SOCKET),
                List.of());
    }
}
