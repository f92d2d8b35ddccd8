package dev.ramet.core.internal.spare;

import org.osgi.service.metatype.annotations.AttributeDefinition;
import org.osgi.service.metatype.annotations.ObjectClassDefinition;

/** The {@code [pool]} table of the settings. It bounds what Ramet makes ahead unasked, and not a user's pools. */
@ObjectClassDefinition(name = "Automatic pools")
public @interface PoolSettings {
    @AttributeDefinition(
            description = "How many VMs wait for an image that is run again and again.",
            min = "0",
            max = "100")
    int automatic() default 2;

    @AttributeDefinition(
            description = "The memory of all that is made ahead unasked, in MiB; 0 turns it off.",
            min = "0")
    int memory_mib() default 2048;

    @AttributeDefinition(description = "For how long it is kept with no request, in seconds.", min = "1")
    int idle_timeout() default 120;
}
