package dev.ramet.itests.suites;

import dev.ramet.conformance.DeviceConformance;
import dev.ramet.conformance.HypervisorConformance;
import dev.ramet.conformance.ImageSourceConformance;
import dev.ramet.conformance.MemoryConformance;
import dev.ramet.conformance.Platform;
import dev.ramet.conformance.ProfileConformance;
import dev.ramet.conformance.StorageConformance;
import dev.ramet.conformance.VolumeConformance;
import dev.ramet.itests.rig.Binaries;
import dev.ramet.itests.rig.Checkout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The conformance suites of the built-in backends. Each needs a JVM of its own, inside a test's namespaces. */
final class BuiltIn {
    private BuiltIn() {}

    static class Qemu extends HypervisorConformance {
        @RegisterExtension
        static final Platform PLATFORM = Platform.installed();

        Qemu() {
            super("qemu");
        }
    }

    static class Gvisor extends HypervisorConformance {
        @RegisterExtension
        static final Platform PLATFORM = Platform.installed();

        Gvisor() {
            super("gvisor");
        }
    }

    static class Firecracker extends HypervisorConformance {
        @RegisterExtension
        static final Platform PLATFORM = Platform.installed().withSettings(Binaries.FIRECRACKER.settings());

        Firecracker() {
            super("firecracker");
        }
    }

    static class CloudHypervisor extends HypervisorConformance {
        @RegisterExtension
        static final Platform PLATFORM = Platform.installed().withSettings(Binaries.CLOUD_HYPERVISOR.settings());

        CloudHypervisor() {
            super("cloud-hypervisor");
        }
    }

    static class Overlay extends StorageConformance {
        @RegisterExtension
        static final Platform PLATFORM = Platform.installed();

        Overlay() {
            super("overlay");
        }
    }

    /** There it copies a small disk, and makes no layers of it. */
    static class OverlayOnFirecracker extends StorageConformance {
        @RegisterExtension
        static final Platform PLATFORM = Platform.installed().withSettings(Binaries.FIRECRACKER.settings());

        OverlayOnFirecracker() {
            super("overlay");
        }
    }

    static class FileMemory extends MemoryConformance {
        @RegisterExtension
        static final Platform PLATFORM = Platform.installed();

        FileMemory() {
            super("file");
        }
    }

    static class LazyMemory extends MemoryConformance {
        @RegisterExtension
        static final Platform PLATFORM = Platform.installed();

        LazyMemory() {
            super("lazy");
        }
    }

    static class EagerMemory extends MemoryConformance {
        @RegisterExtension
        static final Platform PLATFORM = Platform.installed();

        EagerMemory() {
            super("eager");
        }
    }

    static class SharedMemory extends MemoryConformance {
        @RegisterExtension
        static final Platform PLATFORM = Platform.installed();

        SharedMemory() {
            super("shared");
        }
    }

    /** Its home must be on a file system with reflinks. */
    static class Btrfs extends StorageConformance {
        @RegisterExtension
        static final Platform PLATFORM = Platform.installed();

        Btrfs() {
            super("btrfs");
        }
    }

    static class Fuse extends VolumeConformance {
        @RegisterExtension
        static final Platform PLATFORM = Platform.installed();

        Fuse() {
            super("fuse");
        }
    }

    /** The device is the lab host's stand-in for a GPU. */
    static class Vfio extends DeviceConformance {
        @RegisterExtension
        static final Platform PLATFORM = Platform.installed()
                .withSettings("[device.vfio]\ndevices = ['0000:01:00.0']\ndriver = '%s'"
                        .formatted(Checkout.ROOT.resolve("itests/gpu/stand-in")));

        Vfio() {
            super("vfio");
        }
    }

    static class Distro extends ProfileConformance {
        @RegisterExtension
        static final Platform PLATFORM = Platform.installed();

        Distro() {
            super("distro");
        }
    }

    static class Minimal extends ProfileConformance {
        @RegisterExtension
        static final Platform PLATFORM = Platform.installed();

        Minimal() {
            super("minimal");
        }
    }

    /** {@code ConformanceTest} has put the image {@code toolbox} where each of these looks. */
    abstract static class Images extends ImageSourceConformance {
        @RegisterExtension
        static final Platform PLATFORM = Platform.installed();

        private final String image;

        Images(String source, String image) {
            super(source);
            this.image = image;
        }

        @Override
        protected String presentImage() {
            return image;
        }

        @Override
        protected String absentImage() {
            return image + "-absent";
        }
    }

    static class Busybox extends Images {
        Busybox() {
            super("builtin", "builtin/busybox");
        }
    }

    static class Podman extends Images {
        Podman() {
            super("podman", "localhost/toolbox");
        }
    }

    static class Registry extends Images {
        Registry() {
            super("registry", "127.0.0.1:15000/toolbox");
        }
    }
}
