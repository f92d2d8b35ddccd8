package dev.ramet.hypervisor.firecracker.internal;

import org.osgi.service.metatype.annotations.AttributeDefinition;
import org.osgi.service.metatype.annotations.ObjectClassDefinition;

/** The {@code [hypervisor.firecracker]} table of the settings. */
@ObjectClassDefinition(name = "Firecracker")
public @interface FirecrackerSettings {
    @AttributeDefinition(
            required = false,
            description = "The program, in place of the downloaded one and that on PATH.")
    String binary() default "";

    @AttributeDefinition(description = "How long Firecracker may take to answer one request, in seconds.", min = "1")
    int request_timeout() default 120;

    @AttributeDefinition(description = "Where setup downloads from: a folder with one for each release.")
    String mirror() default "https://github.com/firecracker-microvm/firecracker/releases/download";

    @AttributeDefinition(description = "The release that setup downloads.")
    String release() default "v1.16.1";

    @AttributeDefinition(
            description = "The checksum of that release's archive; by default that of the default release.",
            required = false)
    String sha256() default "";
}
