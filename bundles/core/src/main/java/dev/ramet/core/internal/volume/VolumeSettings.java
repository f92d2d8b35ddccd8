package dev.ramet.core.internal.volume;

import org.osgi.service.metatype.annotations.AttributeDefinition;
import org.osgi.service.metatype.annotations.ObjectClassDefinition;

/** The table {@code [volume]}. */
@ObjectClassDefinition(name = "Volumes")
public @interface VolumeSettings {
    @AttributeDefinition(
            description = "The size of a new named volume, and the free space in a writable --disk-dir, in GiB.",
            min = "1",
            max = "512")
    int size_gib() default 32;
}
