package dev.ramet.core.internal.host;

import org.osgi.service.metatype.annotations.AttributeDefinition;
import org.osgi.service.metatype.annotations.ObjectClassDefinition;
import org.osgi.service.metatype.annotations.Option;

/** The {@code [vm]} table of the settings. */
@ObjectClassDefinition(name = "VMs")
public @interface VmSettings {
    @AttributeDefinition(description = "Processors of a VM that does not say; 0 to suit the host.", min = "0")
    int cpus() default 0;

    @AttributeDefinition(description = "Memory of a VM that does not say, in MiB; 0 to suit the host.", min = "0")
    int memory_mib() default 0;

    @AttributeDefinition(
            description = "The processor model of a VM that does not say.",
            options = {
                @Option(value = "host"),
                @Option(value = "x86-64-v2"),
                @Option(value = "x86-64-v3"),
                @Option(value = "x86-64-v4")
            })
    String cpu_model() default "host";

    @AttributeDefinition(description = "The hypervisor, or auto.")
    String hypervisor() default "auto";

    @AttributeDefinition(description = "The storage, or auto.")
    String storage() default "auto";

    @AttributeDefinition(description = "The network mode, or auto.")
    String network() default "auto";

    @AttributeDefinition(description = "The guest profile, or auto.")
    String profile() default "auto";

    @AttributeDefinition(description = "Where clones get their memory, or auto.")
    String memory_mode() default "auto";

    @AttributeDefinition(
            description = "Whether VMs under KVM have huge pages unasked, which nested KVM needs to be quick.")
    boolean hugepages() default false;

    @AttributeDefinition(description = "Whether VMs may be emulated where KVM does not work.")
    boolean allow_emulation() default true;

    @AttributeDefinition(description = "How long a guest may take to prove that KVM works, in seconds.", min = "1")
    int kvm_probe_timeout() default 10;

    @AttributeDefinition(description = "How long a guest may take to boot, in seconds.", min = "1")
    int boot_timeout() default 180;

    @AttributeDefinition(description = "How long a guest may take to answer one request, in seconds.", min = "1")
    int guest_timeout() default 60;

    @AttributeDefinition(
            description = "How long a command waits for its client after a daemon restart, in seconds.",
            min = "1")
    int reattach_timeout() default 30;

    @AttributeDefinition(
            description = "A VM keeps between one and two times this much of its output, in MiB.",
            min = "2")
    int log_mib() default 128;

    @AttributeDefinition(description = "Whether a new VM may start from the snapshot of an earlier one's boot.")
    boolean cache() default true;

    @AttributeDefinition(description = "The most that such snapshots take together, in MiB.", min = "1")
    int cache_mib() default 4096;

    @AttributeDefinition(description = "No VM starts while the host has less memory available, in MiB.", min = "0")
    int reserve_mib() default 512;

    @AttributeDefinition(
            description = "How long a clone's fault waits for a page server before the clone is ended, in seconds.",
            min = "1")
    int page_server_timeout() default 600;
}
