package dev.ramet.guest.distro.internal;

import org.osgi.service.metatype.annotations.AttributeDefinition;
import org.osgi.service.metatype.annotations.ObjectClassDefinition;

/** The {@code [guest.podman]} table of {@code config.toml}. */
@ObjectClassDefinition(name = "Podman guest", description = "The Debian system that the podman guest profile makes.")
public @interface PodmanSettings {
    @AttributeDefinition(required = false, description = "Debian packages to add to the profile's own.")
    String[] packages() default {};

    @AttributeDefinition(
            required = false,
            description = "Files or folders to copy into the system, each as HOST:GUEST.")
    String[] files() default {};

    @AttributeDefinition(
            required = false,
            description = "Debian's release, by its code name. By default the host's, or trixie.")
    String release() default "";

    @AttributeDefinition(required = false, description = "The URL of a Debian mirror.")
    String mirror() default "";

    @AttributeDefinition(required = false, description = "Kernel arguments to add after the profile's own.")
    String[] boot_arguments() default {};
}
