package dev.ramet.core.internal.snapshot;

import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.guest.Guest;
import dev.ramet.api.hypervisor.Hypervisor;
import dev.ramet.api.hypervisor.MachineSpec;
import dev.ramet.api.hypervisor.Vmm;
import dev.ramet.api.storage.Disk;
import dev.ramet.api.vm.Attachment;
import dev.ramet.api.vm.MountSpec;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.volume.Share;
import dev.ramet.core.internal.host.Backends;
import dev.ramet.core.internal.link.Agent;
import dev.ramet.core.internal.link.GuestLink;
import dev.ramet.core.internal.link.Identity;
import dev.ramet.core.internal.model.ImageFiles;
import dev.ramet.core.internal.model.Offsets;
import dev.ramet.core.internal.model.ResolvedSpec;
import dev.ramet.core.internal.model.Wiring;
import dev.ramet.linux.UnixSockets;
import dev.ramet.support.HostTool;
import dev.ramet.support.RawText;
import dev.ramet.support.Timeouts;
import dev.ramet.support.Undo;
import dev.ramet.support.service.BareSharing;
import dev.ramet.support.service.Baselines;
import java.io.File;
import java.io.IOException;
import java.nio.channels.ByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** A guest with a folder shared by virtio-fs, against which the benchmark measures Ramet's own shares. */
record VirtioFsGuest(Agent agent, ByteChannel rawLink, Undo end) implements Baselines.VirtioFsVm {
    /** Debian 12 has the first, in C, and Debian 13 the second. */
    private static final HostTool OLD_SERVER = new HostTool("/usr/lib/qemu/virtiofsd", "qemu-system-common");

    private static final HostTool SERVER = new HostTool("/usr/libexec/virtiofsd", "virtiofsd");

    private static final String ERRORS = "errors.log";

    /** The folder holds the image. */
    static VirtioFsGuest boot(Manifest like, Backends backends, Path folder, Path shared, Undo cleanUp)
            throws IOException {
        ResolvedSpec resolved = like.resolved();
        Hypervisor hypervisor = backends.hypervisorOf(resolved.machine());
        if (!(hypervisor instanceof BareSharing bare)) {
            throw RametException.unsupported(
                    "the hypervisor " + hypervisor.name() + " offers no virtio-fs to compare with");
        }
        Guest guest = backends.profileFor(resolved.machine()).prepare(Progress.SILENT);
        Disk disk = backends.storageOf(resolved.backends()).create(folder, hypervisor.diskFormats());
        MachineSpec spec = MachineSpec.plain(
                folder,
                like.accelerator(),
                resolved.machine().cpus(),
                resolved.machine().memoryMib(),
                ImageFiles.LOWEST,
                disk);
        Files.createDirectory(folder.resolve(Vmm.OWN_FOLDER));
        startServer(folder, shared, cleanUp);
        Process vmm = start(new ProcessBuilder(bare.bootBare(spec, guest).command()), folder, cleanUp);

        GuestLink link = new GuestLink(hypervisor.machine(spec, vmm.pid())::openLink);
        cleanUp.add(link);
        var _ = vmm.onExit().thenRun(link::close);
        link.awaitWelcome(Timeouts.seconds(backends.settings().boot_timeout()));
        Agent agent = new Agent(link, Timeouts.seconds(backends.settings().guest_timeout()));
        agent.configure(new Identity("bare", "0".repeat(32), Optional.of(Wiring.NONE)));
        agent.mountImage(folder);
        agent.prepareContainer(true);
        guest.modules().getOrDefault(BareSharing.VIRTIO_FS, List.of()).forEach(agent::loadModule);
        agent.mount(
                0,
                MountSpec.Share.of("", "/shared"),
                new Share.InGuest(BareSharing.VIRTIO_FS, BareSharing.VIRTIO_FS, "", false),
                "",
                false);
        ProcessSpec workload = resolved.process();
        agent.startWorkload(
                new ProcessSpec(workload.arguments(), workload.environment(), "/", "", null, false, true),
                Offsets.START);
        ByteChannel raw = UnixSockets.connect(folder.resolve(BareSharing.RAW_LINK));
        cleanUp.add(raw);
        return new VirtioFsGuest(agent, raw, cleanUp.handOver());
    }

    @Override
    public Attachment exec(ProcessSpec process) {
        return agent.exec(process, Vm.Place.CONTAINER, false);
    }

    @Override
    public void close() {
        end.close();
    }

    private static void startServer(Path folder, Path shared, Undo cleanUp) throws IOException {
        String escaped = shared.toString().replaceAll("[\\\\,]", "\\\\$0");
        String socket = "--socket-path=" + BareSharing.VIRTIO_FS;
        ProcessBuilder command = SERVER.find().isEmpty() && OLD_SERVER.find().isPresent()
                ? OLD_SERVER.command(socket, "-o", "source=" + escaped + ",cache=auto,sandbox=chroot")
                : SERVER.command(socket, "--shared-dir=" + shared, "--cache=auto", "--sandbox=none");
        Process server = start(command, folder, cleanUp);
        try {
            for (int tries = 500; !Files.exists(folder.resolve(BareSharing.VIRTIO_FS)); tries--) {
                if (tries == 0 || server.waitFor(Duration.ofMillis(20))) {
                    throw new RametException("virtiofsd did not start: "
                            + RawText.tame(Files.readString(folder.resolve(ERRORS)))
                                    .strip());
                }
            }
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        }
    }

    private static Process start(ProcessBuilder command, Path folder, Undo cleanUp) throws IOException {
        Process process = command.directory(folder.toFile())
                .redirectInput(new File("/dev/null"))
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(
                        ProcessBuilder.Redirect.appendTo(folder.resolve(ERRORS).toFile()))
                .start();
        cleanUp.add(() -> process.destroyForcibly().waitFor());
        return process;
    }
}
