package dev.ramet.core.internal.volume;

import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.guest.Guest;
import dev.ramet.api.image.ImageConfig;
import dev.ramet.api.volume.Mount;
import dev.ramet.api.volume.Share;
import dev.ramet.core.internal.host.Backends;
import dev.ramet.core.internal.link.Agent;
import dev.ramet.core.internal.vm.Blueprint;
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

/** Takes a VM's mounts from the user's words to the container. */
public record Mounts(VolumeStore volumes, Shares shares, Backends backends) {
    private static final int MAX_COUNT = 32;
    private static final int MAX_TARGET_BYTES = 2048;

    /** Deleted files give their room back to the host, and no idle guest fills the inode tables with zeros. */
    private static final String OWN_DRIVE_OPTIONS = "discard,noinit_itable";

    /** Refuses what could not be mounted, and returns the rest with their paths in full. */
    public List<Mount> check(List<Mount> asked) {
        requireFew(asked);
        List<Mount> mounts = asked.stream()
                .map(mount -> mount.at(source(mount), target(mount)))
                .toList();
        for (int index = 0; index < mounts.size(); index++) {
            Mount mount = mounts.get(index);
            mounts.subList(0, index).forEach(earlier -> requireCompatible(earlier, mount));
            checkSource(mount);
        }
        return mounts;
    }

    /**
     * Adds an anonymous volume for each path that the image declares and no checked mount is at. New volumes come first,
     * so that they have the same numbers in a pool, whatever else a run mounts.
     */
    public static List<Mount> withImageVolumes(List<Mount> checked, ImageConfig image) {
        Map<String, Mount> byTarget = new TreeMap<>();
        for (String path : image.volumes()) {
            // As in Docker, a relative path starts at the root, and the root itself cannot be a volume.
            String target = Path.of("/", path).normalize().toString();
            if (!target.equals("/")) {
                byTarget.put(target(Mount.anonymousVolume(target)), Mount.anonymousVolume(target));
            }
        }
        checked.forEach(mount -> byTarget.put(mount.target(), mount));
        List<Mount> all = byTarget.values().stream()
                .sorted(Comparator.comparing(mount -> !mount.makesVolume()))
                .toList();
        requireFew(all);
        return all;
    }

    private static void requireFew(List<Mount> mounts) {
        if (mounts.size() > MAX_COUNT || mounts.stream().filter(Drives::isDrive).count() > Drives.MAX_COUNT) {
            throw new RametException(
                    "a VM has at most %d mounts, of which %d may be disks or volumes, the image's included"
                            .formatted(MAX_COUNT, Drives.MAX_COUNT));
        }
    }

    /** Gives a new VM's folder its drives. */
    public void furnish(Path folder, List<Mount> mounts) throws IOException {
        Drives drives = new Drives(folder, mounts);
        for (int number : drives.numbers().toArray()) {
            Mount mount = mounts.get(number);
            if (mount.kind() == Mount.Kind.PACKED_FOLDER) {
                Ext4Images.pack(
                        Path.of(mount.source()), drives.base(number), mount.readOnly() ? 0 : volumes.defaultBytes());
            } else if (mount.makesVolume()) {
                volumes.copyBlank(drives.base(number));
            } else if (mount.kind() == Mount.Kind.VOLUME) {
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
    public void attach(Path folder, Blueprint blueprint, boolean firstStart, Agent agent) {
        List<Mount> mounts = blueprint.mounts();
        Drives drives = new Drives(folder, mounts);
        shares.serve(folder, mounts, agent);
        Set<String> loaded = new HashSet<>(Set.of("", "ext4", "squashfs"));
        List<Integer> outerFirst = IntStream.range(0, mounts.size())
                .boxed()
                .sorted(Comparator.comparing(number -> mounts.get(number).target()))
                .toList();
        for (int number : outerFirst) {
            Mount mount = mounts.get(number);
            Share.InGuest how = Drives.isDrive(mount)
                    ? new Share.InGuest(
                            DiskImages.typeOf(drives.base(number)),
                            drives.device(number),
                            mount.kind() == Mount.Kind.DISK || mount.readOnly() ? "" : OWN_DRIVE_OPTIONS,
                            false)
                    : shares.require(folder, number).inGuest();
            if (loaded.add(how.type())) {
                Guest guest = backends.profileFor(blueprint.backends()).prepare(Progress.SILENT);
                guest.modules().getOrDefault(how.type(), List.of()).forEach(agent::loadModule);
            }
            agent.mount(number, mount, how, blueprint.process().user(), firstStart);
        }
    }

    /** Whether it is a read-only mount of a volume that has yet to be filled from the image. */
    public boolean awaitsFilling(Mount mount) {
        return mount.kind() == Mount.Kind.VOLUME
                && mount.readOnly()
                && !mount.noCopy()
                && volumes.exists(mount.source())
                && volumes.isUnused(mount.source());
    }

    /** Refuses to start a VM whose mounts have gone, or are another VM's just now. */
    public static void requireUsable(Path folder, List<Mount> mounts) {
        Drives drives = new Drives(folder, mounts);
        drives.requirePresent();
        Set<Integer> inView = mounts.stream().allMatch(Drives::isDrive)
                ? Set.of()
                : ShareViews.of(folder).keySet();
        requireInPlace(IntStream.range(0, mounts.size())
                .filter(number -> Drives.isDrive(mounts.get(number))
                        ? mounts.get(number).kind() == Mount.Kind.DISK && Files.isSymbolicLink(drives.base(number))
                        : !inView.contains(number))
                .mapToObj(mounts::get)
                .toList());
        drives.numbers()
                .filter(number -> Files.isSymbolicLink(drives.base(number)))
                .forEach(number -> DiskImages.requireUnlocked(drives.base(number), mounts.get(number)));
    }

    /** A guest that shares the folder above could have put a link in a source's place. */
    public static void requireInPlace(Collection<Mount> mounts) {
        for (Mount mount : mounts) {
            if (!source(mount).equals(mount.source())) {
                throw new RametException(mount.source() + " now leads elsewhere, through a symbolic link");
            }
        }
    }

    private void checkSource(Mount mount) {
        Path source = Path.of(mount.source());
        switch (mount.kind()) {
            case SHARE -> backends.volumeDrivers().choose(mount.driver()).check(mount);
            case DISK -> DiskImages.check(mount);
            case PACKED_FOLDER -> {
                if (!Files.isDirectory(source)) {
                    throw new RametException(source + " is not a folder; --disk takes an image file");
                }
            }
            case VOLUME -> {}
        }
    }

    private static void requireCompatible(Mount one, Mount other) {
        if (one.target().equals(other.target())) {
            throw new RametException("two things are to be mounted at " + one.target());
        }
        boolean inPlace = one.kind() == Mount.Kind.DISK || one.kind() == Mount.Kind.VOLUME;
        if (inPlace
                && !one.makesVolume()
                && one.kind() == other.kind()
                && one.source().equals(other.source())
                && !(one.readOnly() && other.readOnly())) {
            throw new RametException(one.source() + " can be mounted twice only if both are :ro");
        }
    }

    private static String source(Mount mount) {
        if (mount.kind() == Mount.Kind.VOLUME) {
            if (!mount.makesVolume()) {
                VolumeStore.requireValid(mount.source());
            } else if (mount.readOnly()) {
                throw new RametException("the anonymous volume at " + mount.target() + " cannot be read-only");
            }
            return mount.source();
        }
        try {
            Path path = Path.of(mount.source());
            if (!path.isAbsolute()) {
                throw new RametException("the host's path \"" + path + "\" must be absolute");
            }
            return path.toRealPath().toString();
        } catch (IOException e) {
            throw RametException.cannot("mount " + mount.target(), e);
        } catch (InvalidPathException e) {
            throw new RametException("\"" + mount.source() + "\" is not a path that Ramet can open", e);
        }
    }

    private static String target(Mount mount) {
        List<String> names = Stream.of(mount.target().split("/", -1))
                .filter(name -> !name.isEmpty() && !name.equals("."))
                .toList();
        if (!mount.target().startsWith("/")
                || names.isEmpty()
                || names.contains("..")
                || RawText.encode(mount.target()).length > MAX_TARGET_BYTES) {
            throw new RametException("cannot mount at \"" + mount.target()
                    + "\": give an absolute path below /, with no \"..\", of at most 2048 bytes");
        }
        return "/" + String.join("/", names);
    }
}
