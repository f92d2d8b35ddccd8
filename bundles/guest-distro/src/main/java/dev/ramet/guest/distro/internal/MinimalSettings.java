package dev.ramet.guest.distro.internal;

import org.osgi.service.metatype.annotations.AttributeDefinition;
import org.osgi.service.metatype.annotations.ObjectClassDefinition;

/** The {@code [guest.minimal]} table of {@code config.toml}. */
@ObjectClassDefinition(name = "Minimal guest", description = "The kernel that the minimal guest profile builds.")
public @interface MinimalSettings {
    @AttributeDefinition(
            required = false,
            description = "A tar archive of Linux to build instead of the distribution's.")
    String source() default "";

    @AttributeDefinition(required = false, description = "A file of kernel options, which go over the profile's own.")
    String fragment() default "";

    @AttributeDefinition(required = false, description = "A vmlinux or bzImage file to boot instead of building one.")
    String kernel() default "";

    @AttributeDefinition(required = false, description = "Kernel arguments to add after the profile's own.")
    String[] boot_arguments() default {};
}
