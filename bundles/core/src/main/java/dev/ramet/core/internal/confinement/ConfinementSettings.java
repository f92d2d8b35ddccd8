package dev.ramet.core.internal.confinement;

import org.osgi.service.metatype.annotations.AttributeDefinition;
import org.osgi.service.metatype.annotations.ObjectClassDefinition;

/** The {@code [confinement]} table of the settings. */
@ObjectClassDefinition(name = "Confinement")
public @interface ConfinementSettings {
    @AttributeDefinition(required = false, description = "Parts without which no VM starts: files, user, limits.")
    String[] require() default {};

    @AttributeDefinition(description = "The user and group id of VMMs when Ramet runs as root.", min = "1")
    int vmm_id() default 1_900_000_000;

    @AttributeDefinition(required = false, description = "More files and folders that every VMM may read.")
    String[] readable() default {};

    @AttributeDefinition(description = "The cgroup under which each VM gets its own: a folder, auto or none.")
    String cgroup() default "auto";

    @AttributeDefinition(description = "Processor time of a VM beyond its processors, in percent of one.", min = "0")
    int cpu_overhead_percent() default 50;

    @AttributeDefinition(description = "Host memory of a VM beyond its own, in MiB.", min = "0")
    int memory_overhead_mib() default 256;

    @AttributeDefinition(description = "Host threads of a VM beyond its processors.", min = "1")
    int threads() default 256;

    @AttributeDefinition(description = "What a VM may read, and write, on the home's disk; 0 is no limit.", min = "0")
    int io_mib_per_second() default 0;

    @AttributeDefinition(description = "The same in requests; 0 is no limit.", min = "0")
    int io_operations_per_second() default 0;
}
