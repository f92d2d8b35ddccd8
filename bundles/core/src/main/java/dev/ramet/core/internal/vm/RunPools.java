package dev.ramet.core.internal.vm;

import dev.ramet.api.RametException;
import dev.ramet.api.guest.Guest;
import dev.ramet.api.hypervisor.Accelerator;
import dev.ramet.api.image.Image;
import dev.ramet.api.image.Images;
import dev.ramet.api.memory.SnapshotMemory;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.snapshot.PoolInfo;
import dev.ramet.api.storage.Disk;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.api.volume.Mount;
import dev.ramet.core.internal.pool.Order;
import dev.ramet.core.internal.volume.Drives;
import dev.ramet.core.internal.volume.Mounts;
import dev.ramet.support.Folders;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Gives an image that is run again and again a few guests that wait for its next command. */
record RunPools(SpareStock stock, SpareMaker maker, Images images, Mounts mounts) {
    /** What a spare must have in common with a new VM. The settings and plug-ins are the same, or it would have gone. */
    private record Key(
            String imageId,
            Blueprint waiting,
            boolean mountedAhead,
            NetworkSpec network,
            List<PublishedPort> ports,
            Guest guest,
            Accelerator accelerator) {
        Key(Blueprint blueprint, List<PublishedPort> ports, Starter.Plan plan) {
            this(
                    blueprint.imageId(),
                    blueprint.awaitingCommand(),
                    mountsAhead(blueprint),
                    blueprint.network(),
                    ports,
                    plan.guest(),
                    plan.engine().accelerator());
        }
    }

    Optional<SpareVm> take(Blueprint blueprint, List<PublishedPort> ports, Starter.Plan plan) {
        return stock.spares().take(new Key(blueprint, ports, plan));
    }

    /** This VM was restored from a cached boot by this recipe. */
    void noteRun(VmRecord vm, Starter.Plan plan, String snapshot, Recipe recipe) {
        Blueprint blueprint = vm.blueprint();
        List<PublishedPort> ports = vm.requestedPorts();
        if (blueprint.caching() == VmSpec.Caching.STARTUP
                || blueprint.mounts().stream().anyMatch(mount -> Drives.isDrive(mount) && !mount.makesVolume())
                || plan.guest().system() != null
                || blueprint.gpus() != null
                || !SpareMaker.mayMakeUnasked(blueprint, ports)) {
            return;
        }
        Blueprint waiting = blueprint.awaitingCommand();
        Recipe withImage = recipe.from(
                waiting, new WithImage(recipe.source(), images, blueprint.imageId(), mounts, waiting.mounts()));

        stock.spares()
                .offerIfRepeated(new Order<>(
                        new Key(blueprint, ports, plan),
                        new Order.Label(
                                PoolInfo.Kind.AUTOMATIC,
                                snapshot,
                                blueprint.image(),
                                recipe.memory().name(),
                                List.of()),
                        stock.settings().automatic(),
                        blueprint.memoryMib(),
                        lowPriority -> maker.awaitingCommand(withImage, ports, mountsAhead(blueprint), lowPriority)));
    }

    /** Volumes are mounted ahead unless there are shares, which may have to lie beneath them. */
    private static boolean mountsAhead(Blueprint blueprint) {
        return !blueprint.mounts().isEmpty() && blueprint.mounts().stream().allMatch(Mount::makesVolume);
    }

    /** A cached boot, which has no image or volumes of its own. */
    private record WithImage(Recipe.Source boot, Images images, String imageId, Mounts mounts, List<Mount> volumes)
            implements Recipe.Source {
        @Override
        public Disk furnish(Path folder) {
            Image image = images.get(imageId);
            try {
                Folders.linkOrCopy(image.fileSystem(), folder.resolve(VmRecord.IMAGE_FILE));
                mounts.furnish(folder, volumes);
            } catch (IOException e) {
                throw RametException.cannot("give a waiting VM its image and volumes", e);
            }
            return boot.furnish(folder);
        }

        @Override
        public SnapshotMemory memory(Path folder) {
            return boot.memory(folder);
        }
    }
}
