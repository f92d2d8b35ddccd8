package org.example.tarball.internal;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.conformance.ImageSourceConformance;
import dev.ramet.conformance.Platform;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.RegisterExtension;

class ConformanceTest extends ImageSourceConformance {
    @RegisterExtension
    static final Platform PLATFORM = Platform.installed().withBundleOf(TarballSource.class);

    private static final Path ARCHIVE = Path.of("target/busybox.tar").toAbsolutePath();

    ConformanceTest() {
        super("tarball");
    }

    @BeforeAll
    static void packTheHostsStaticBusybox() throws IOException, InterruptedException {
        ProcessBuilder tar = new ProcessBuilder(
                "tar", "-cf", ARCHIVE.toString(), "-C", "/bin", "--transform=s,.*,bin/sh,", "busybox");
        assertEquals(0, tar.inheritIO().start().waitFor());
    }

    @Override
    protected String presentImage() {
        return "tarball:" + ARCHIVE;
    }

    @Override
    protected String absentImage() {
        return presentImage() + ".absent";
    }
}
