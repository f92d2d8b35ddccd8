package dev.ramet.hypervisor.gvisor.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.Availability;
import dev.ramet.api.Caller;
import dev.ramet.api.Home;
import dev.ramet.api.RametException;
import dev.ramet.api.guest.Guest;
import dev.ramet.api.hypervisor.Accelerator;
import dev.ramet.api.hypervisor.CpuMasking;
import dev.ramet.api.hypervisor.Hypervisor;
import dev.ramet.api.hypervisor.Installable;
import dev.ramet.api.hypervisor.MachineSpec;
import dev.ramet.api.hypervisor.Snapshotting;
import dev.ramet.api.hypervisor.Vmm;
import dev.ramet.api.memory.MemoryBacking;
import dev.ramet.api.memory.MemorySource;
import dev.ramet.api.sandbox.Sandboxing;
import dev.ramet.api.storage.DiskFormat;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.support.Folders;
import dev.ramet.support.Timeouts;
import dev.ramet.vmm.VmmProgram;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Modified;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.propertytypes.ServiceRanking;
import org.osgi.service.metatype.annotations.AttributeDefinition;
import org.osgi.service.metatype.annotations.Designate;
import org.osgi.service.metatype.annotations.ObjectClassDefinition;

/** gVisor. It starts the sentry as {@code runsc} would, but under Ramet's own keeper, jail and router. */
@Component(service = Hypervisor.class, configurationPid = "ramet.hypervisor.gvisor")
@Designate(ocd = Gvisor.Settings.class)
@ServiceRanking(150)
public final class Gvisor implements Hypervisor, Sandboxing, Snapshotting, Installable, CpuMasking {
    @ObjectClassDefinition(name = "gVisor")
    public @interface Settings {
        @AttributeDefinition(
                description =
                        "The program runsc, with the folder gvisor-bin beside it, to use in place of Ramet's patched sentry.",
                required = false)
        String binary() default "";

        @AttributeDefinition(description = "How long the sentry may take to answer one request, in seconds.", min = "1")
        int request_timeout() default 120;
    }

    private final Home home;
    private final VmmProgram program = SentryProgram.newVersionReader();
    private final RootImage root;
    private final ErofsCache images;
    private final HomeFitness homeFitness;
    private volatile Settings settings;

    @Activate
    public Gvisor(@Reference Home home, Settings settings) {
        this.home = home;
        this.settings = settings;
        root = new RootImage(home);
        homeFitness = new HomeFitness(home.state());
        images = new ErofsCache(home.state().resolve("erofs"));
    }

    @Modified
    void configure(Settings changed) {
        settings = changed;
    }

    @Deactivate
    void close() {
        images.close();
    }

    @Override
    public String name() {
        return "gvisor";
    }

    @Override
    public Availability availability() {
        return sentry().availability().and(ErofsCache.SQFS2TAR::availability).and(homeFitness::check);
    }

    @Override
    public void install(Caller caller) {
        sentry().install(caller);
    }

    @Override
    public Set<Accelerator> accelerators() {
        return Set.of(Accelerator.NATIVE);
    }

    @Override
    public Set<DiskFormat> diskFormats() {
        return Set.of(DiskFormat.TREE);
    }

    @Override
    public String version() {
        return program.version(sentry().path()).toString();
    }

    @Override
    public String fingerprint() {
        return VmmProgram.fingerprint(sentry().path());
    }

    @Override
    public Guest guest() {
        return root.guest();
    }

    @Override
    public String volumeDriver() {
        return GoferDriver.NAME;
    }

    @Override
    public Optional<String> lack(VmSpec spec) {
        return Lacks.of(spec);
    }

    @Override
    public Vmm boot(MachineSpec spec, Guest guest) {
        try {
            Folders.linkOrCopy(guest.initramfs(), spec.folder().resolve(Sandbox.ROOT_FILE));
            Folders.replace(
                    spec.folder().resolve(Sandbox.IMAGE_DIGEST_FILE),
                    placeImage(spec).getBytes(UTF_8),
                    false);
            return describe(spec);
        } catch (IOException e) {
            throw RametException.cannot("prepare the sandbox", e);
        }
    }

    @Override
    public void start(MachineSpec spec, long pid) {
        machine(spec, pid).start();
    }

    @Override
    public Sandbox machine(MachineSpec spec, long pid) {
        return new Sandbox(spec.folder(), pid, Timeouts.seconds(settings.request_timeout()));
    }

    @Override
    public Set<Class<? extends MemoryBacking>> memoryBackings() {
        return Set.of();
    }

    @Override
    public List<MemorySource> ownMemorySources() {
        return List.of(new SentryMemory());
    }

    @Override
    public void save(MachineSpec spec, long pid, Path target) {
        machine(spec, pid).save(target);
    }

    @Override
    public Vmm restore(MachineSpec spec, MemoryBacking memory) {
        try {
            // The saved kernel remembers where each file lies in it.
            if (!placeImage(spec).equals(Files.readString(spec.folder().resolve(Sandbox.IMAGE_DIGEST_FILE)))) {
                throw RametException.unsupported(
                        "its image converts to other bytes here than where it was taken; take the snapshot again");
            }
            return describe(spec);
        } catch (IOException e) {
            throw RametException.cannot("prepare the sandbox", e);
        }
    }

    @Override
    public void load(MachineSpec spec, long pid, MemoryBacking memory) {
        machine(spec, pid).load();
    }

    /** Returns the digests of its tiers. */
    private String placeImage(MachineSpec spec) throws IOException {
        List<String> digests = new ArrayList<>();
        for (String tier : SentryCommand.tiersOf(spec)) {
            digests.add(images.link(
                    spec.folder().resolve(tier), spec.folder().resolve(SentryCommand.imageFile(digests.size()))));
        }
        return String.join(" ", digests);
    }

    private Vmm describe(MachineSpec spec) throws IOException {
        TreeStorage.treeOf(spec.disk(), Path.of(""))
                .export(Files.createDirectories(spec.folder().resolve("root")), false, true);
        Links.write(spec);
        return SentryCommand.of(spec, sentry().path(), Tree.gofer(home).path());
    }

    private SentryProgram sentry() {
        return new SentryProgram(program, settings.binary(), home);
    }
}
