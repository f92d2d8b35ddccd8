package dev.ramet.conformance;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.image.Image;
import dev.ramet.api.image.ImageSource;
import dev.ramet.api.service.Images;
import dev.ramet.api.service.Vms;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmSpec;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.osgi.annotation.versioning.ConsumerType;

/** For an {@link ImageSource}. */
@ConsumerType
public abstract class ImageSourceConformance extends PluginConformance<ImageSource> {
    protected ImageSourceConformance(String name) {
        super(ImageSource.class, name);
    }

    /** A reference that the source can deliver, to an image with a shell at {@code /bin/sh}. */
    protected abstract String presentImage();

    /** A reference that the source claims, and has no image for. */
    protected abstract String absentImage();

    @Test
    final void claimsItsOwnNamesAndSurvivesAnyOther() {
        String name = plugin().claim(presentImage()).orElseThrow();
        assertEquals(Optional.of(name), plugin().claim(name));
        for (String nonsense : List.of("", " ", "a b\n", "\0", "../..", ":".repeat(10_000))) {
            assertEquals(Optional.empty(), plugin().claim(nonsense));
        }
    }

    @Test
    final void deliversTheImageThatItOffered() {
        String offered = plugin().find(plugin().claim(presentImage()).orElseThrow(), Guests.CALLER)
                .orElseThrow()
                .id();
        Images images = platform().service(Images.class);
        assertEquals(offered, images.pull(presentImage(), Guests.CALLER).id());

        Vm vm = platform()
                .service(Vms.class)
                .create(VmSpec.of(presentImage(), ProcessSpec.of(List.of("/bin/sh", "-c", "exit 42"))), Guests.CALLER);
        vm.start(Progress.SILENT);
        assertEquals(offered, vm.info().imageId());
        assertEquals(42, vm.awaitExit());
    }

    @Test
    final void anAbsentImageIsRefusedAndNothingStored() {
        assertTrue(plugin().claim(absentImage()).isPresent());
        Images images = platform().service(Images.class);
        List<Image> before = images.list();
        assertThrows(RametException.class, () -> images.pull(absentImage(), Guests.CALLER));
        assertEquals(before, images.list());
    }
}
