package dev.ramet.guest.distro.internal;

import org.osgi.service.metatype.annotations.AttributeDefinition;
import org.osgi.service.metatype.annotations.ObjectClassDefinition;

/** The {@code [guest.distro]} table of {@code config.toml}. */
@ObjectClassDefinition(name = "Distribution guest", description = "The kernel that the default guest profile boots.")
public @interface DistroSettings {
    @AttributeDefinition(
            required = false,
            description = "A vmlinux or bzImage file to boot instead of the distribution's kernel.")
    String kernel() default "";

    @AttributeDefinition(
            required = false,
            description = "The folder of that kernel's modules. By default /lib/modules/RELEASE, if it exists.")
    String modules() default "";

    @AttributeDefinition(required = false, description = "Kernel arguments to add after the profile's own.")
    String[] boot_arguments() default {};
}
