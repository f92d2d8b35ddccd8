package dev.ramet.api.vm;

/** Something of the host's that a container sees at a path. All but a {@link Share} are drives of the VM. */
public sealed interface MountSpec {
    /** An absolute path on the host, or a volume's name. */
    String source();

    /** An absolute path in the container. */
    String target();

    Access access();

    /**
     * What the container may do there.
     *
     * @param setuid whether setuid programs and file capabilities work, and may be made in a share
     * @param devices the same for device nodes
     */
    record Access(boolean readOnly, boolean setuid, boolean devices) {
        public static final Access WRITE = new Access(false, false, false);
        public static final Access READ = new Access(true, false, false);
    }

    /**
     * A folder or file of the host.
     *
     * @param driver the name of the volume plug-in that serves it
     * @param live whether the VM's clones write the host's folder too, in place of a copy each
     */
    record Share(String source, String target, Access access, String driver, boolean live) implements MountSpec {
        public static Share of(String source, String target) {
            return new Share(source, target, Access.WRITE, "fuse", false);
        }
    }

    /** An image file, which is written in place. */
    record Disk(String source, String target, Access access) implements MountSpec {}

    /** A copy of a folder, made with the VM. */
    record PackedFolder(String source, String target, Access access) implements MountSpec {}

    /**
     * A volume of the home, which is made if there is none of that name.
     *
     * @param source empty asks for a new anonymous volume
     * @param noCopy whether an empty volume stays empty, in place of being filled from the image
     */
    record Volume(String source, String target, Access access, boolean anonymous, boolean noCopy) implements MountSpec {
        public static Volume named(String name, String target) {
            return new Volume(name, target, Access.WRITE, false, false);
        }

        /** A new one that Ramet names. It takes the place of a folder of the image, and so allows all that the image may hold. */
        public static Volume unnamed(String target) {
            return new Volume("", target, new Access(false, true, true), true, false);
        }
    }

    default boolean readOnly() {
        return access().readOnly();
    }

    /** Whether it is a volume that is removed with its VM when that is asked for. */
    default boolean anonymous() {
        return false;
    }

    /** Whether it is an anonymous volume that is made for its VM, and not one that an earlier VM hands on. */
    default boolean makesVolume() {
        return anonymous() && source().isEmpty();
    }

    default MountSpec at(String source, String target) {
        return with(source, target, access());
    }

    default MountSpec withReadOnly(boolean readOnly) {
        return with(source(), target(), new Access(readOnly, access().setuid(), access().devices()));
    }

    private MountSpec with(String source, String target, Access access) {
        return switch (this) {
            case Share share -> new Share(source, target, access, share.driver(), share.live());
            case Disk _ -> new Disk(source, target, access);
            case PackedFolder _ -> new PackedFolder(source, target, access);
            case Volume volume -> new Volume(source, target, access, volume.anonymous(), volume.noCopy());
        };
    }
}
