package dev.ramet.core.internal.volume;

import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.guest.Guest;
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
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Takes a VM's mounts from the user's words to the container. */
public record Mounts(VolumeStore volumes, Shares shares, Backends backends) {
    private static final int MAX_COUNT = 32;
    private static final int MAX_TARGET_BYTES = 2048;

    /** Refuses what could not be mounted. Returns the rest with their paths in full, and outer ones before inner ones. */
    public List<Mount> check(List<Mount> asked) {
        if (asked.size() > MAX_COUNT || asked.stream().filter(Drives::isDrive).count() > Drives.MAX_COUNT) {
            throw new RametException("a VM has at most %d mounts, of which %d may be disks or named volumes"
                    .formatted(MAX_COUNT, Drives.MAX_COUNT));
        }
        List<Mount> mounts = asked.stream()
                .map(mount -> mount.at(source(mount), target(mount)))
                .sorted(Comparator.comparing(Mount::target))
                .toList();
        for (int index = 0; index < mounts.size(); index++) {
            Mount mount = mounts.get(index);
            mounts.subList(0, index).forEach(earlier -> requireCompatible(earlier, mount));
            checkSource(mount);
        }
        return mounts;
    }

    /** Gives a new VM's folder its drives. */
    public void furnish(Path folder, List<Mount> mounts) throws IOException {
        Drives drives = new Drives(folder, mounts);
        for (int number : drives.numbers().toArray()) {
            Mount mount = mounts.get(number);
            if (mount.kind() == Mount.Kind.PACKED_FOLDER) {
                Ext4Images.pack(
                        Path.of(mount.source()), drives.base(number), mount.readOnly() ? 0 : volumes.defaultBytes());
            } else if (mount.kind() == Mount.Kind.VOLUME) {
                volumes.create(mount.source(), volumes.defaultBytes());
                // Relative, so that a home can be moved.
                Files.createSymbolicLink(drives.base(number), folder.relativize(volumes.diskOf(mount.source())));
            } else {
                Files.createSymbolicLink(drives.base(number), Path.of(mount.source()));
            }
        }
    }

    /** Mounts them in a container that has been made, and has not started. */
    public void attach(Path folder, Blueprint blueprint, Agent agent) {
        List<Mount> mounts = blueprint.mounts();
        Drives drives = new Drives(folder, mounts);
        shares.serve(folder, mounts, agent);
        Set<String> loaded = new HashSet<>(Set.of("", "ext4", "squashfs"));
        for (int number = 0; number < mounts.size(); number++) {
            Mount mount = mounts.get(number);
            Share.InGuest how = Drives.isDrive(mount)
                    ? new Share.InGuest(DiskImages.typeOf(drives.base(number)), drives.device(number), "", false)
                    : shares.inGuest(folder, number);
            if (loaded.add(how.type())) {
                Guest guest = backends.profileFor(blueprint.backends()).prepare(Progress.SILENT);
                guest.modules().getOrDefault(how.type(), List.of()).forEach(agent::loadModule);
            }
            agent.mount(number, mount, how, blueprint.process().user());
        }
    }

    /** Refuses to start a VM whose mounts have gone, or are another VM's just now. */
    public static void requireUsable(Path folder, List<Mount> mounts) {
        Drives drives = new Drives(folder, mounts);
        drives.requirePresent();
        // A guest that shares the folder above could have put a link in a source's place.
        for (int number = 0; number < mounts.size(); number++) {
            Mount mount = mounts.get(number);
            boolean inPlace = !Drives.isDrive(mount)
                    || (mount.kind() == Mount.Kind.DISK && Files.isSymbolicLink(drives.base(number)));
            if (inPlace && !source(mount).equals(mount.source())) {
                throw new RametException(mount.source() + " now leads elsewhere, through a symbolic link");
            }
        }
        drives.numbers()
                .filter(number -> Files.isSymbolicLink(drives.base(number)))
                .forEach(number -> DiskImages.requireUnlocked(drives.base(number), mounts.get(number)));
    }

    private void checkSource(Mount mount) {
        Path source = Path.of(mount.source());
        switch (mount.kind()) {
            case SHARE -> backends.volumeDrivers().choose(mount.driver()).check(mount);
            case DISK -> {
                DiskImages.check(mount);
                DiskImages.requireUnlocked(source, mount);
            }
            case PACKED_FOLDER -> {
                if (!Files.isDirectory(source)) {
                    throw new RametException(source + " is not a folder; --disk takes an image file");
                }
            }
            case VOLUME -> {
                if (volumes.exists(mount.source())) {
                    DiskImages.requireUnlocked(volumes.diskOf(mount.source()), mount);
                }
            }
        }
    }

    private static void requireCompatible(Mount one, Mount other) {
        if (one.target().equals(other.target())) {
            throw new RametException("two things are to be mounted at " + one.target());
        }
        boolean inPlace = one.kind() == Mount.Kind.DISK || one.kind() == Mount.Kind.VOLUME;
        if (inPlace
                && one.kind() == other.kind()
                && one.source().equals(other.source())
                && !(one.readOnly() && other.readOnly())) {
            throw new RametException(one.source() + " can be mounted twice only if both are :ro");
        }
    }

    private static String source(Mount mount) {
        if (mount.kind() == Mount.Kind.VOLUME) {
            VolumeStore.requireValid(mount.source());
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
