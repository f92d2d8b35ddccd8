package dev.ramet.gpu.vfio.internal;

import org.osgi.service.metatype.annotations.AttributeDefinition;
import org.osgi.service.metatype.annotations.ObjectClassDefinition;

/** The table {@code [device.vfio]}. */
@ObjectClassDefinition(name = "GPU passthrough")
public @interface VfioSettings {
    @AttributeDefinition(description = "The PCI addresses that Ramet may take from the host.")
    String[] devices() default {};

    @AttributeDefinition(description = "The driver profile: nvidia, or a folder.")
    String driver() default "nvidia";

    @AttributeDefinition(description = "The files that the profile builds the driver from.")
    String[] driver_packages() default {};

    @AttributeDefinition(
            description = "Run in a VM with the device, after the profile's own scrub. It must exit with 0.")
    String scrub_image() default "";

    @AttributeDefinition(description = "In place of that image's command.")
    String[] scrub_command() default {};

    @AttributeDefinition(description = "Seconds.", min = "1")
    int scrub_timeout() default 300;

    @AttributeDefinition(description = "The memory of the scrub's VM.", min = "128")
    int scrub_memory_mib() default 1024;

    @AttributeDefinition(
            description = "How many GPUs a VM and its clones can have; 0 for as many as are listed.",
            min = "0",
            max = "16")
    int slots() default 0;

    @AttributeDefinition(
            description = "The address space of each slot; 0 for what the listed devices need.",
            min = "0",
            max = "1048576")
    int window_mib() default 0;

    @AttributeDefinition(description = "Where leases are kept. Every home of this host must use the same folder.")
    String ledger() default "/var/lib/ramet-gpu";
}
