package dev.ramet.itests;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import dev.ramet.itests.rig.TestImages;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every built-in backend that needs no KVM passes the suite of its kind. The lab host's tests run the others. */
@Slow
class ConformanceTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser();

    @ParameterizedTest
    @ValueSource(strings = {"Qemu", "Overlay", "FileMemory", "Distro", "Busybox", "Fuse"})
    void passes(String backend) {
        HOST.text(suite(backend));
    }

    @ParameterizedTest
    @ValueSource(strings = {"LazyMemory", "EagerMemory", "SharedMemory"})
    void thePageServerPasses(String mode) {
        HOST.assumeUserfaultfd();
        HOST.text(suite(mode));
    }

    @Test
    void btrfsPasses() {
        assumeTrue(Checkout.isRoot(), "only root can mount a file system");
        HOST.text("ramet setup --store store --store-size 2g; trap 'umount -l store' EXIT; TMPDIR=$PWD/store "
                + suite("Btrfs"));
    }

    @Test
    void sourcesOfOutsideImagesPass() throws IOException {
        TestImages.toolbox(HOST);
        TestImages.configurePodman(HOST);
        HOST.text("""
                start_registry; skopeo copy --dest-tls-verify=false oci:toolbox:latest docker://127.0.0.1:15000/toolbox
                podman tag $(podman pull -q oci:toolbox:latest) localhost/toolbox
                """ + suite("Podman") + suite("Registry"));
    }

    private static String suite(String backend) {
        return "'%s/itests/lab/suite' 'suites.BuiltIn$%s'\n".formatted(Checkout.ROOT, backend);
    }
}
