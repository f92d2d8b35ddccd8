package dev.ramet.core.internal.volume;

import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.guest.Guest;
import dev.ramet.api.image.ImageConfig;
import dev.ramet.api.vm.MountSpec;
import dev.ramet.api.volume.Share;
import dev.ramet.core.internal.folder.ShareViews;
import dev.ramet.core.internal.host.Backends;
import dev.ramet.core.internal.link.Agent;
import dev.ramet.core.internal.model.Drives;
import dev.ramet.core.internal.model.ResolvedSpec;
import dev.ramet.linux.Ext4Images;
import dev.ramet.support.RawText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Takes a VM's mounts from the user's words to the container. */
@Component(service = Mounts.class)
public final class Mounts {
    private static final int MAX_COUNT = 32;
    private static final int MAX_TARGET_BYTES = 2048;

    /** Deleted files give their room back to the host, and no idle guest fills the inode tables with zeros. */
    private static final String OWN_DRIVE_OPTIONS = "discard,noinit_itable";

    private final VolumeStore volumes;
    private final Shares shares;
    private final Backends backends;

    @Activate
    public Mounts(@Reference VolumeStore volumes, @Reference Shares shares, @Reference Backends backends) {
        this.volumes = volumes;
        this.shares = shares;
        this.backends = backends;
    }

    public Shares shares() {
        return shares;
    }

    /** Refuses what could not be mounted, and returns the rest with their paths in full. */
    public List<MountSpec> check(List<MountSpec> asked) {
        requireFew(asked);
        List<MountSpec> mounts = asked.stream()
                .map(mount -> mount.at(source(mount), target(mount)))
                .map(this::asStored)
                .toList();
        for (int index = 0; index < mounts.size(); index++) {
            MountSpec mount = mounts.get(index);
            mounts.subList(0, index).forEach(earlier -> requireCompatible(earlier, mount));
            checkSource(mount);
        }
        return mounts;
    }

    /** With its folder, if it is a volume that has one by now. */
    public MountSpec asStored(MountSpec mount) {
        return mount instanceof MountSpec.Volume volume
                ? volume.withFolder(
                        volumes.folderOf(volume.source()).map(Path::toString).orElse(""))
                : mount;
    }

    /**
     * Adds an anonymous volume for each path that the image declares and no checked mount is at. New volumes come first,
     * so that they have the same numbers in a pool, whatever else a run mounts.
     */
    public static List<MountSpec> withImageVolumes(List<MountSpec> checked, ImageConfig image) {
        Map<String, MountSpec> byTarget = new TreeMap<>();
        volumesOf(image).forEach(volume -> byTarget.put(target(volume), volume));
        checked.forEach(mount -> byTarget.put(mount.target(), mount));
        List<MountSpec> all = byTarget.values().stream()
                .sorted(Comparator.comparing(mount -> !mount.makesVolume()))
                .toList();
        requireFew(all);
        return all;
    }

    /** As in Docker, a relative path starts at the root, and the root itself cannot be a volume. */
    public static Stream<MountSpec> volumesOf(ImageConfig image) {
        return image.volumes().stream()
                .map(path -> Path.of("/", path).normalize().toString())
                .filter(target -> !target.equals("/"))
                .distinct()
                .map(MountSpec.Volume::unnamed);
    }

    private static void requireFew(List<MountSpec> mounts) {
        if (mounts.size() > MAX_COUNT || mounts.stream().filter(Drives::isDrive).count() > Drives.MAX_COUNT) {
            throw RametException.invalid(
                    "a VM has at most %d mounts, of which %d may be disks or volumes, the image's included"
                            .formatted(MAX_COUNT, Drives.MAX_COUNT));
        }
    }

    /** Gives a new VM's folder its drives. */
    public void populate(Path folder, List<MountSpec> mounts) throws IOException {
        Drives drives = new Drives(folder, mounts);
        for (int number : drives.numbers().toArray()) {
            MountSpec mount = mounts.get(number);
            if (mount instanceof MountSpec.PackedFolder) {
                Ext4Images.pack(
                        Path.of(mount.source()), drives.base(number), mount.readOnly() ? 0 : volumes.defaultBytes());
            } else if (mount.makesVolume()) {
                volumes.copyBlank(drives.base(number));
            } else if (mount instanceof MountSpec.Volume) {
                volumes.create(mount.source(), volumes.defaultBytes());
                Files.createSymbolicLink(drives.base(number), volumes.linkTo(mount.source(), drives.base(number)));
            } else {
                Files.createSymbolicLink(drives.base(number), Path.of(mount.source()));
            }
        }
    }

    /**
     * Mounts them in a container that has been made, and has not started.
     *
     * @param firstStart whether a volume that is empty is filled from the image
     */
    public void attach(Path folder, ResolvedSpec resolved, boolean firstStart, Agent agent) {
        List<MountSpec> mounts = resolved.mounts();
        Drives drives = new Drives(folder, mounts);
        shares.serve(folder, resolved, agent);
        Set<String> loaded = new HashSet<>(Set.of("", "bind", "ext4", "squashfs", "tmpfs"));
        List<Integer> outerFirst = IntStream.range(0, mounts.size())
                .boxed()
                .sorted(Comparator.comparing(number -> mounts.get(number).target()))
                .toList();
        for (int number : outerFirst) {
            MountSpec mount = mounts.get(number);
            Share.InGuest how = Drives.isDrive(mount)
                    ? new Share.InGuest(
                            DiskImages.typeOf(drives.base(number)),
                            drives.device(number),
                            mount instanceof MountSpec.Disk || mount.readOnly() ? "" : OWN_DRIVE_OPTIONS,
                            false)
                    : mount instanceof MountSpec.Tmpfs tmpfs
                            ? new Share.InGuest("tmpfs", "tmpfs", String.join(",", tmpfs.options()), false)
                            : shares.require(folder, number).inGuest();
            if (loaded.add(how.type())) {
                Guest guest = backends.profileFor(resolved.machine()).prepare(Progress.SILENT);
                guest.modules().getOrDefault(how.type(), List.of()).forEach(agent::loadModule);
            }
            agent.mount(number, mount, how, resolved.process().user(), firstStart);
        }
    }

    /** Whether it is a read-only mount of a volume that has yet to be filled from the image. */
    public boolean awaitsFilling(MountSpec mount) {
        return mount instanceof MountSpec.Volume volume
                && mount.readOnly()
                && !volume.noCopy()
                && volume.subpath().isEmpty()
                && volumes.exists(mount.source())
                && volumes.isUnused(mount.source());
    }

    /** Refuses to start a VM whose mounts have gone, or are another VM's just now. */
    public static void requireUsable(Path folder, List<MountSpec> mounts) {
        Drives drives = new Drives(folder, mounts);
        drives.requirePresent();
        Set<Integer> inView = Shares.anyIn(mounts) ? ShareViews.of(folder).keySet() : Set.of();
        requireInPlace(IntStream.range(0, mounts.size())
                .filter(number -> Drives.isDrive(mounts.get(number))
                        ? mounts.get(number) instanceof MountSpec.Disk && Files.isSymbolicLink(drives.base(number))
                        : mounts.get(number) instanceof MountSpec.Share && !inView.contains(number))
                .mapToObj(mounts::get)
                .toList());
        drives.numbers()
                .filter(number -> Files.isSymbolicLink(drives.base(number)))
                .forEach(number -> DiskImages.requireUnlocked(drives.base(number), mounts.get(number)));
    }

    /** A guest that shares the folder above could have put a link in a source's place. */
    public static void requireInPlace(Collection<? extends MountSpec> mounts) {
        for (MountSpec mount : mounts) {
            if (!source(mount).equals(mount.source())) {
                throw RametException.conflict(mount.source() + " now leads elsewhere, through a symbolic link");
            }
        }
    }

    private void checkSource(MountSpec mount) {
        Path source = Path.of(mount.source());
        switch (mount) {
            case MountSpec.Share share ->
                backends.volumeDrivers().choose(share.driver()).check(Shares.forDriver(share));
            case MountSpec.Disk _ -> DiskImages.check(mount);
            case MountSpec.PackedFolder _ -> {
                if (!Files.isDirectory(source)) {
                    throw RametException.invalid(source + " is not a folder; --disk takes an image file");
                }
            }
            case MountSpec.Volume _, MountSpec.Tmpfs _ -> {}
        }
    }

    private static void requireCompatible(MountSpec one, MountSpec other) {
        if (one.target().equals(other.target())) {
            throw RametException.invalid("two things are to be mounted at " + one.target());
        }
        if (one instanceof MountSpec.Disk
                && other instanceof MountSpec.Disk
                && one.source().equals(other.source())
                && !(one.readOnly() && other.readOnly())) {
            throw RametException.invalid(one.source() + " can be mounted twice only if both are :ro");
        }
    }

    private static String source(MountSpec mount) {
        if (mount instanceof MountSpec.Tmpfs) {
            return mount.source();
        } else if (mount instanceof MountSpec.Volume) {
            if (!mount.makesVolume()) {
                VolumeStore.requireValid(mount.source());
            } else if (mount.readOnly()) {
                throw RametException.invalid("the anonymous volume at " + mount.target() + " cannot be read-only");
            }
            return mount.source();
        }
        try {
            Path path = Path.of(mount.source());
            if (!path.isAbsolute()) {
                throw RametException.invalid("the host's path \"" + path + "\" must be absolute");
            }
            return path.toRealPath().toString();
        } catch (IOException e) {
            throw RametException.cannot("mount " + mount.target(), e).as(RametException.Kind.INVALID);
        } catch (InvalidPathException e) {
            throw new RametException(
                    RametException.Kind.INVALID, "\"" + mount.source() + "\" is not a path that Ramet can open", e);
        }
    }

    private static String target(MountSpec mount) {
        List<String> names = Stream.of(mount.target().split("/", -1))
                .filter(name -> !name.isEmpty() && !name.equals("."))
                .toList();
        if (!mount.target().startsWith("/")
                || names.isEmpty()
                || names.contains("..")
                || RawText.encode(mount.target()).length > MAX_TARGET_BYTES) {
            throw RametException.invalid("cannot mount at \"" + mount.target()
                    + "\": give an absolute path below /, with no \"..\", of at most 2048 bytes");
        }
        return "/" + String.join("/", names);
    }
}
