package dev.ramet.core.internal.vm;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.vm.Copy;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.core.internal.link.Agent;
import dev.ramet.core.internal.link.GuestStreams;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Copies files into and out of a VM, whether it runs or not. */
record FileCopies(VmCell cell, Lifecycle lifecycle, Supplier<Agent> enter) {
    private interface Work {
        void with(Agent agent) throws IOException;
    }

    void in(String path, Copy.Mode mode, Copy.Writer writer) throws IOException {
        whereverItIs(
                agent -> unpack(agent, cell.record(), path, mode, writer),
                Optional.of(() -> new StagedCopies(cell).add(path, mode, writer)));
    }

    void out(String path, Copy.Reader reader) throws IOException {
        whereverItIs(
                agent -> {
                    List<String> command = List.of("pack", Blueprints.inContainer(cell.record(), path));
                    try (GuestStreams guest = new GuestStreams(agent.builtIn(command, false))) {
                        reader.read(guest.output());
                    }
                },
                Optional.empty());
    }

    static void unpack(Agent agent, VmRecord vm, String path, Copy.Mode mode, Copy.Writer writer) throws IOException {
        List<String> command = List.of(
                "unpack",
                Blueprints.inContainer(vm, path),
                switch (mode) {
                    case AS_PATH -> "copy";
                    case INTO -> "into";
                    case INTO_WITH_OWNERS -> "owned";
                },
                vm.blueprint().process().user());
        try (GuestStreams guest = new GuestStreams(agent.builtIn(command, true))) {
            try (OutputStream out = guest.input()) {
                writer.write(out);
            }
            guest.finish();
        }
    }

    private interface Staging {
        void stage() throws IOException;
    }

    private void whereverItIs(Work work, Optional<Staging> staging) throws IOException {
        try {
            if (cell.state().hasVmm() || !lifecycle.exclusively(() -> tryWhileStopped(work, staging))) {
                work.with(enter.get());
            }
        } catch (UncheckedIOException e) {
            throw requireNonNull(e.getCause());
        }
    }

    private boolean tryWhileStopped(Work work, Optional<Staging> staging) {
        if (cell.state().hasVmm()) {
            return false;
        }
        try {
            if (staging.isPresent() && mayWait()) {
                staging.get().stage();
            } else {
                try (Visit visit = lifecycle.visit()) {
                    work.with(visit.agent());
                    visit.flush();
                }
            }
            return true;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Others may read a volume before this VM starts, and a startup snapshot would pass the files on. */
    private boolean mayWait() {
        Blueprint blueprint = cell.record().blueprint();
        return cell.state().status() == VmInfo.Status.CREATED
                && blueprint.caching() != VmSpec.Caching.STARTUP
                && blueprint.mounts().stream().allMatch(mount -> mount.readOnly() || mount.makesVolume());
    }
}
