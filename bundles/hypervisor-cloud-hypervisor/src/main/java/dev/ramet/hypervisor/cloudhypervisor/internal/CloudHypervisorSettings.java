package dev.ramet.hypervisor.cloudhypervisor.internal;

import org.osgi.service.metatype.annotations.AttributeDefinition;
import org.osgi.service.metatype.annotations.ObjectClassDefinition;

/** The {@code [hypervisor.cloud-hypervisor]} table of the settings. */
@ObjectClassDefinition(name = "Cloud Hypervisor")
public @interface CloudHypervisorSettings {
    @AttributeDefinition(
            required = false,
            description = "The program, in place of the downloaded one and that on PATH.")
    String binary() default "";

    @AttributeDefinition(
            description = "How long Cloud Hypervisor may take to answer one request, in seconds.",
            min = "1")
    int request_timeout() default 120;

    @AttributeDefinition(description = "Where setup downloads from: a folder with one for each release.")
    String mirror() default "https://github.com/cloud-hypervisor/cloud-hypervisor/releases/download";

    @AttributeDefinition(description = "The release that setup downloads.")
    String release() default "v53.0";

    @AttributeDefinition(
            description = "The checksum of that release's static program; by default that of the default release.",
            required = false)
    String sha256() default "";
}
