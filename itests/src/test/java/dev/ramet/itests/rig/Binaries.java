package dev.ramet.itests.rig;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.Objects;

/** The VMMs that no distribution packages. A test that needs one is skipped, by name, unless its variable is set. */
public enum Binaries {
    FIRECRACKER("firecracker"),
    CLOUD_HYPERVISOR("cloud-hypervisor");

    public final String hypervisor;

    Binaries(String hypervisor) {
        this.hypervisor = hypervisor;
    }

    public String path() {
        String variable = "RAMET_TEST_" + name();
        String path = Objects.requireNonNullElse(System.getenv(variable), "");
        assumeTrue(!path.isEmpty(), variable + " does not name a " + hypervisor + " binary");
        return path;
    }

    public String settings() {
        return "[vm]\nhypervisor = '%1$s'\n[hypervisor.%1$s]\nbinary = '%2$s'\n".formatted(hypervisor, path());
    }
}
