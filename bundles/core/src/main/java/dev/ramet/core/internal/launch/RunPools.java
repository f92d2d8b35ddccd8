package dev.ramet.core.internal.launch;

import dev.ramet.api.RametException;
import dev.ramet.api.guest.Guest;
import dev.ramet.api.hypervisor.Accelerator;
import dev.ramet.api.memory.SnapshotMemory;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.service.Images;
import dev.ramet.api.snapshot.PoolInfo;
import dev.ramet.api.storage.Disk;
import dev.ramet.api.vm.MountSpec;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.core.internal.model.Drives;
import dev.ramet.core.internal.model.ImageFiles;
import dev.ramet.core.internal.model.ResolvedSpec;
import dev.ramet.core.internal.model.VmRecord;
import dev.ramet.core.internal.spare.Order;
import dev.ramet.core.internal.volume.Mounts;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Gives an image that is run again and again a few guests that wait for its next command. */
@Component(service = RunPools.class)
public final class RunPools {
    /** A guest that only waits for a command touches less than this, however large it may grow. */
    private static final int MOST_TOUCHED_MIB = 512;

    private final SpareStock stock;
    private final SpareMaker maker;
    private final Images images;
    private final Mounts mounts;

    @Activate
    public RunPools(
            @Reference SpareStock stock,
            @Reference SpareMaker maker,
            @Reference Images images,
            @Reference Mounts mounts) {
        this.stock = stock;
        this.maker = maker;
        this.images = images;
        this.mounts = mounts;
    }

    /** What a spare must have in common with a new VM. The settings and plug-ins are the same, or it would have gone. */
    private record Key(
            String imageId,
            ResolvedSpec waiting,
            boolean mountedAhead,
            NetworkSpec network,
            List<PublishedPort> ports,
            Guest guest,
            Accelerator accelerator) {
        Key(ResolvedSpec resolved, Starter.Plan plan) {
            this(
                    resolved.imageId(),
                    resolved.awaitingCommand(),
                    mountsAhead(resolved),
                    resolved.network(),
                    resolved.spec().ports(),
                    plan.guest(),
                    plan.engine().accelerator());
        }
    }

    public Optional<SpareVm> take(ResolvedSpec resolved, Starter.Plan plan) {
        return stock.spares().take(new Key(resolved, plan));
    }

    /** This VM was restored from a cached boot by this recipe. */
    void noteRun(VmRecord vm, Starter.Plan plan, String snapshot, Recipe recipe) {
        ResolvedSpec resolved = vm.resolved();
        Recipe withImage =
                recipe.from(resolved.awaitingCommand(), new WithImage(recipe.source(), imageAndVolumes(resolved)));
        offer(
                resolved,
                plan,
                snapshot,
                recipe.memory().name(),
                lowPriority ->
                        maker.awaitingCommand(withImage, resolved.spec().ports(), mountsAhead(resolved), lowPriority));
    }

    /** This VM was booted, as its engine needs no cached boot. */
    void noteBoot(ResolvedSpec started, Starter.Plan plan) {
        // Its start has given its anonymous volumes names and folders, which the next VM's will not have yet.
        ResolvedSpec resolved = started.change(spec -> spec.withMounts(spec.mounts().stream()
                .map(mount -> mount instanceof MountSpec.Volume volume && volume.anonymous()
                        ? volume.withSource("").withFolder("")
                        : mount)
                .toList()));
        offer(
                resolved,
                plan,
                "",
                "",
                lowPriority -> maker.bootedAwaitingCommand(
                        resolved.awaitingCommand(),
                        plan,
                        imageAndVolumes(resolved),
                        resolved.spec().ports(),
                        lowPriority));
    }

    private void offer(
            ResolvedSpec resolved, Starter.Plan plan, String snapshot, String memoryMode, Order.Maker<SpareVm> make) {
        if (resolved.lifecycle().caching() == VmSpec.Caching.STARTUP
                || resolved.mounts().stream().anyMatch(mount -> Drives.isDrive(mount) && !mount.makesVolume())
                || plan.guest().system() != null
                || resolved.gpus() != null
                || !SpareMaker.mayMakeUnasked(resolved, resolved.spec().ports())) {
            return;
        }
        stock.spares()
                .offerIfRepeated(new Order<>(
                        new Key(resolved, plan),
                        new Order.Label(
                                PoolInfo.Kind.AUTOMATIC,
                                snapshot,
                                resolved.spec().image(),
                                memoryMode,
                                List.of()),
                        stock.settings().automatic(),
                        Math.min(resolved.machine().memoryMib(), MOST_TOUCHED_MIB),
                        make));
    }

    private Consumer<Path> imageAndVolumes(ResolvedSpec resolved) {
        return folder -> {
            try {
                new ImageFiles(folder).place(images.get(resolved.imageId()));
                mounts.populate(folder, resolved.awaitingCommand().mounts());
            } catch (IOException e) {
                throw RametException.cannot("give a waiting VM its image and volumes", e);
            }
        };
    }

    /** Volumes are mounted ahead unless there are shares, which may have to lie beneath them. */
    private static boolean mountsAhead(ResolvedSpec resolved) {
        return !resolved.mounts().isEmpty() && resolved.mounts().stream().allMatch(MountSpec::makesVolume);
    }

    /** A cached boot, which has no image or volumes of its own. */
    private record WithImage(Recipe.Source boot, Consumer<Path> imageAndVolumes) implements Recipe.Source {
        @Override
        public Disk populate(Path folder) {
            imageAndVolumes.accept(folder);
            return boot.populate(folder);
        }

        @Override
        public SnapshotMemory memory(Path folder) {
            return boot.memory(folder);
        }
    }
}
