package ${package}.internal;

import dev.ramet.conformance.MemoryConformance;
import dev.ramet.conformance.Platform;
import org.junit.jupiter.api.extension.RegisterExtension;

class ConformanceTest extends MemoryConformance {
    @RegisterExtension
    static final Platform PLATFORM = Platform.installed().withBundleOf(ReadAheadMemory.class);

    ConformanceTest() {
        super("${artifactId}");
    }
}
