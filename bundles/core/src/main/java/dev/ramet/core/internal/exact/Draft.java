package dev.ramet.core.internal.exact;

import dev.ramet.api.Architecture;
import dev.ramet.api.RametException;
import dev.ramet.api.exact.ExactSpec;
import dev.ramet.api.group.GroupSpec;
import dev.ramet.api.hypervisor.CpuModel;
import dev.ramet.api.hypervisor.Lockstepping;
import dev.ramet.api.image.Image;
import dev.ramet.api.vm.GpuSpec;
import dev.ramet.api.vm.MountSpec;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.api.volume.Share;
import dev.ramet.core.internal.launch.Trusts;
import dev.ramet.core.internal.link.NameFiles;
import dev.ramet.core.internal.model.GuestInterface;
import dev.ramet.core.internal.model.SpecResolver;
import dev.ramet.core.internal.volume.Mounts;
import dev.ramet.core.internal.volume.VolumeStore;
import dev.ramet.linux.Ext4Images;
import dev.ramet.support.Folders;
import dev.ramet.support.GuestKit;
import dev.ramet.support.RawText;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;

/** Lays a group out as an exact machine, and makes the files that fill it in a folder. */
final class Draft {
    private static final String SDK_LIBRARY = "/libvoidstar.so";
    private static final int MIB_FOR_KERNEL_AND_DISKS = 1024;
    private static final int MIB_WITHOUT_A_LIMIT = 512;
    private static final int MAX_FILE_BYTES = 64 << 20;

    /** A file of the machine's own root. */
    record GuestFile(String path, ByteBuffer content, int mode, long uid, long gid) {
        static GuestFile of(String path, String content) {
            return new GuestFile(path, ByteBuffer.wrap(RawText.encode(content)), 0644, 0, 0);
        }
    }

    /** By their numbers. */
    final List<Path> disks = new ArrayList<>();

    final List<GuestFile> files = new ArrayList<>();
    final Blueprint blueprint;

    private final ExactSpec spec;
    private final Path folder;
    private final Trusts trusts;
    private final List<Path> tiers = new ArrayList<>();
    private final Map<String, Blueprint.Disk> namedVolumes = new HashMap<>();

    Draft(
            ExactSpec spec,
            Path folder,
            String engine,
            GuestKit kit,
            Trusts trusts,
            Function<GroupSpec.Service, Image> images)
            throws IOException {
        this.spec = spec;
        this.folder = folder;
        this.trusts = trusts;
        spec.group().services().forEach(service -> requireSupported(service, spec.group()));
        files.add(copyOf(kit.sdkLibrary(), SDK_LIBRARY));
        Addressing addressing = new Addressing(spec.group());
        List<Blueprint.Service> services = new ArrayList<>();
        for (GroupSpec.Service service : spec.group().services()) {
            services.add(lay(services.size(), service, images.apply(service), addressing.interfacesOf(service)));
        }
        blueprint = new Blueprint(spec.group().name(), engine, memoryMib(), tiers.size(), services, spec.hosts());
    }

    private static void requireSupported(GroupSpec.Service service, GroupSpec group) {
        VmSpec.Machine machine = service.vm().machine();
        Map<String, Boolean> asked = new TreeMap<>(Map.of(
                "volumes_from",
                !service.volumesFrom().isEmpty(),
                "hooks",
                !service.hooks().equals(GroupSpec.Hooks.NONE),
                "a GPU",
                !machine.gpus().equals(GpuSpec.NONE),
                "nested virtualization",
                machine.nested(),
                "a processor model",
                machine.guestCpu() != CpuModel.HOST,
                "a platform but linux/amd64; give it \"platform: linux/amd64\"",
                machine.guestArchitecture() != Architecture.AMD64));
        for (MountSpec mount : service.vm().mounts()) {
            asked.put(
                    "the mount of " + mount.source() + "; use a folder, a file or a volume of the project",
                    mount instanceof MountSpec.Disk
                            || (mount instanceof MountSpec.Volume
                                    && !mount.makesVolume()
                                    && !group.volumes().contains(mount.source())));
        }
        asked.forEach((what, isAsked) -> {
            if (isAsked) {
                throw RametException.unsupported(
                        "in an exact run, the service " + service.name() + " cannot have " + what);
            }
        });
    }

    /** Memory that the guest never touches costs the host nothing. A multiple of 128 MiB suits the guest's kernel. */
    private int memoryMib() {
        long wanted = spec.memoryMib() != 0
                ? spec.memoryMib()
                : MIB_FOR_KERNEL_AND_DISKS
                        + spec.group().services().stream()
                                .mapToLong(service ->
                                        service.vm().security().quota().memoryBytes() >> 20)
                                .map(limit -> limit == 0 ? MIB_WITHOUT_A_LIMIT : limit)
                                .sum();
        return Math.clamp(Math.ceilDiv(wanted, 128) * 128, Lockstepping.MIN_MEMORY_MIB, 1 << 20);
    }

    private Blueprint.Service lay(int number, GroupSpec.Service service, Image image, List<GuestInterface> interfaces)
            throws IOException {
        VmSpec vm = SpecResolver.of(service.vm(), image, null).spec();
        vm = vm.hostname().isEmpty() ? vm.withHostname(service.name()) : vm;
        String own = Blueprint.Service.folderOf(number);
        List<Blueprint.Disk> ownDisks =
                new ArrayList<>(List.of(addDisk(file -> Ext4Images.make(file, spec.diskBytes()))));
        List<Blueprint.Placement> mounts = new ArrayList<>();
        for (MountSpec mount : mountsOf(vm, image)) {
            mounts.add(place(mount, own + "/file-" + mounts.size(), ownDisks));
        }
        for (GroupSpec.File file : service.files()) {
            String path = own + "/file-" + mounts.size();
            files.add(new GuestFile(
                    path, ByteBuffer.wrap(RawText.encode(file.content())), file.mode(), file.uid(), file.gid()));
            mounts.add(bound(path, file.path(), MountSpec.Access.WRITE));
        }
        mounts.add(bound(SDK_LIBRARY, "/usr/lib/libvoidstar.so", MountSpec.Access.READ));
        mounts.add(bound(own + "/sdk", "/dev/ramet-sdk", MountSpec.Access.WRITE));
        // A mount must come after the one that it lies in.
        mounts.sort(Comparator.comparingInt(
                placement -> Path.of(placement.mount().target()).getNameCount()));
        addIdentity(own, vm, interfaces);
        trusts.of(vm)
                .ifPresent(trust ->
                        files.add(new GuestFile(own + "/trust", trust.fields().toBuffer(), 0600, 0, 0)));
        List<Integer> ownTiers = new ArrayList<>();
        for (Path tier : image.tiers()) {
            if (!tiers.contains(tier)) {
                Folders.linkOrCopy(tier, folder.resolve(Blueprint.tierFile(tiers.size())));
                tiers.add(tier);
            }
            ownTiers.add(tiers.indexOf(tier));
        }
        return new Blueprint.Service(
                number, service.name(), vm.withMounts(List.of()), interfaces, ownTiers, ownDisks, mounts);
    }

    private static List<MountSpec> mountsOf(VmSpec vm, Image image) {
        List<MountSpec> mounts = new ArrayList<>(vm.mounts());
        Mounts.volumesOf(image.config())
                .filter(volume -> vm.mounts().stream()
                        .noneMatch(mount -> Path.of(mount.target()).equals(Path.of(volume.target()))))
                .forEach(mounts::add);
        if (vm.security().shmBytes() > 0) {
            mounts.add(new MountSpec.Tmpfs(
                    "/dev/shm",
                    MountSpec.Access.WRITE,
                    false,
                    List.of("mode=1777", "size=" + vm.security().shmBytes())));
        }
        return mounts;
    }

    private Blueprint.Placement place(MountSpec mount, String filePath, List<Blueprint.Disk> ownDisks)
            throws IOException {
        Path source = Path.of(mount.source());
        if (mount instanceof MountSpec.Tmpfs tmpfs) {
            return new Blueprint.Placement(
                    mount, new Share.InGuest("tmpfs", "tmpfs", String.join(",", tmpfs.options()), false));
        }
        if (mount instanceof MountSpec.Share && !Files.exists(source)) {
            // A VM would be given an empty folder.
            return place(MountSpec.Tmpfs.at(mount.target()).allowing(mount.access()), filePath, ownDisks);
        }
        if (mount instanceof MountSpec.Share) {
            files.add(copyOf(source, filePath));
            return bound(filePath, mount.target(), mount.access());
        }
        Blueprint.Disk disk = namedVolumes.get(mount.source());
        if (disk == null) {
            disk = mount instanceof MountSpec.PackedFolder
                    ? addDisk(file -> Ext4Images.pack(source, file, mount.readOnly() ? 0 : spec.diskBytes()))
                    : addDisk(this::makeVolume);
        }
        if (spec.group().volumes().contains(mount.source())) {
            namedVolumes.put(mount.source(), disk);
        } else if (!mount.readOnly()) {
            ownDisks.add(disk);
        }
        // The file system is writable even under a read-only mount, since another service may have it too.
        return new Blueprint.Placement(mount, new Share.InGuest("ext4", disk.device(), "rw,noinit_itable", false));
    }

    private void makeVolume(Path file) throws IOException {
        Path content = VolumeStore.layOut(folder.resolve("content"));
        Ext4Images.make(file, spec.diskBytes(), "-d", content.toString());
        Folders.delete(content);
    }

    private interface Maker {
        void make(Path file) throws IOException;
    }

    private Blueprint.Disk addDisk(Maker maker) throws IOException {
        Path file = folder.resolve("disk-" + disks.size());
        maker.make(file);
        disks.add(file);
        return new Blueprint.Disk(disks.size() - 1, Files.size(file));
    }

    private static Blueprint.Placement bound(String path, String target, MountSpec.Access access) {
        return new Blueprint.Placement(
                MountSpec.Share.of(path, target).allowing(access), new Share.InGuest("bind", path, "", true));
    }

    private static GuestFile copyOf(Path source, String path) throws IOException {
        if (!Files.isRegularFile(source) || Files.size(source) > MAX_FILE_BYTES) {
            throw RametException.unsupported(
                    "an exact run copies " + source + " in, so that must be a plain file of at most 64 MiB");
        }
        return new GuestFile(
                path, ByteBuffer.wrap(Files.readAllBytes(source)), Files.isExecutable(source) ? 0755 : 0644, 0, 0);
    }

    private void addIdentity(String own, VmSpec vm, List<GuestInterface> interfaces) {
        NameFiles names =
                new NameFiles(Blueprint.wiringOf(interfaces), vm.network().resolver());
        files.addAll(List.of(
                GuestFile.of(own + "/hostname", vm.hostname() + "\n"),
                GuestFile.of(own + "/hosts", names.hosts(vm.hostname())),
                GuestFile.of(own + "/resolv.conf", names.resolvConf()),
                GuestFile.of(own + "/machine-id", UUID.randomUUID().toString().replace("-", "") + "\n"),
                GuestFile.of(own + "/boot_id", UUID.randomUUID() + "\n")));
    }
}
