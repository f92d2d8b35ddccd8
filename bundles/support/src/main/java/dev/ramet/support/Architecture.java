package dev.ramet.support;

/** The names of the processor architecture that Ramet runs on, as each outside party spells it. */
public final class Architecture {
    /** In OCI platforms and Debian package names. */
    public static final String OCI = "amd64";

    /** In QEMU's and the kernel's names. */
    public static final String MACHINE = "x86_64";

    private Architecture() {}
}
