package dev.ramet.core.internal.envelope;

import org.osgi.service.metatype.annotations.AttributeDefinition;
import org.osgi.service.metatype.annotations.ObjectClassDefinition;

/** The {@code [import]} table of the settings. */
@ObjectClassDefinition(name = "Imported snapshots")
public @interface ImportSettings {
    @AttributeDefinition(
            description =
                    "A file in OpenSSH's format, relative to the home. If set, only what its keys have signed is imported or pulled.")
    String allowed_signers() default "";
}
