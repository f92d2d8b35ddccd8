package dev.ramet.api.vm;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.RametException;
import dev.ramet.api.network.Authorities;
import dev.ramet.api.network.Destination;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;

/**
 * What the guest's kernel allows the container.
 *
 * @param capabilities added to the container's, by name, as in {@code NET_ADMIN}; {@code ALL} adds every one
 * @param droppedCapabilities taken from it; one that is added by name stays
 * @param groups further groups of its processes, by name or number
 * @param noNewPrivileges whether setuid programs and file capabilities give nothing
 * @param oomScoreAdjust from -1000 to 1000: how readily its processes are killed for memory
 * @param sysctls by dotted name; they are set before the workload starts
 * @param shmBytes the size of {@code /dev/shm}; zero for half of the memory
 * @param readOnlyRoot whether the image's files cannot be changed; mounts keep their own access
 * @param authorities host names or {@code *.DOMAIN}: its programs trust this home's {@link Authorities} for them
 * @param certificates of further authorities that they trust, in PEM; unlike those, they are the same in every home
 */
@RecordBuilder
public record SecuritySpec(
        List<String> capabilities,
        List<String> droppedCapabilities,
        List<String> groups,
        boolean noNewPrivileges,
        List<Ulimit> ulimits,
        Quota quota,
        int oomScoreAdjust,
        Map<String, String> sysctls,
        long shmBytes,
        boolean readOnlyRoot,
        List<String> authorities,
        List<String> certificates)
        implements SecuritySpecBuilder.With {
    /** In the order of their numbers. */
    private static final List<String> CAPABILITIES = List.of("""
CHOWN DAC_OVERRIDE DAC_READ_SEARCH FOWNER FSETID KILL SETGID SETUID SETPCAP LINUX_IMMUTABLE NET_BIND_SERVICE
NET_BROADCAST NET_ADMIN NET_RAW IPC_LOCK IPC_OWNER SYS_MODULE SYS_RAWIO SYS_CHROOT SYS_PTRACE SYS_PACCT SYS_ADMIN
SYS_BOOT SYS_NICE SYS_RESOURCE SYS_TIME SYS_TTY_CONFIG MKNOD LEASE AUDIT_WRITE AUDIT_CONTROL SETFCAP MAC_OVERRIDE
MAC_ADMIN SYSLOG WAKE_ALARM BLOCK_SUSPEND AUDIT_READ PERFMON BPF CHECKPOINT_RESTORE""".split("\\s"));

    private static final String ALL = "ALL";
    private static final int MAX_AUTHORITIES = 1024;
    private static final Pattern SYSCTL = Pattern.compile("[a-zA-Z0-9_-]{1,64}(\\.[a-zA-Z0-9_-]{1,64}){1,8}");

    public static final SecuritySpec DEFAULTS = new SecuritySpec(
            List.of(), List.of(), List.of(), false, List.of(), Quota.NONE, 0, Map.of(), 0, false, List.of(), List.of());

    public SecuritySpec {
        if (shmBytes < 0) {
            throw RametException.invalid("the size of /dev/shm cannot be negative");
        }
        if (oomScoreAdjust < -1000 || oomScoreAdjust > 1000) {
            throw RametException.invalid("the OOM score's adjustment is from -1000 to 1000");
        }
        capabilities = capabilities(capabilities);
        droppedCapabilities = capabilities(droppedCapabilities);
        groups = groups.stream().distinct().toList();
        ulimits = List.copyOf(ulimits);
        requireNonNull(quota);
        sysctls = Map.copyOf(sysctls);
        // Records from before these two fields lack them.
        authorities = Objects.<List<String>>requireNonNullElse(authorities, List.of()).stream()
                .map(SecuritySpec::authorityHost)
                .distinct()
                .sorted()
                .toList();
        certificates = List.copyOf(Objects.requireNonNullElse(certificates, List.of()));
        if (authorities.size() + certificates.size() > MAX_AUTHORITIES) {
            throw RametException.invalid("a VM can be given at most " + MAX_AUTHORITIES + " authorities to trust");
        }
        for (String name : sysctls.keySet()) {
            if (!SYSCTL.matcher(name).matches()) {
                throw RametException.invalid(
                        "\"" + name + "\" is not the name of a sysctl, such as net.ipv4.ip_forward");
            }
        }
    }

    /** Whether its programs trust more than the image does. */
    public boolean addsTrust() {
        return !authorities.isEmpty() || !certificates.isEmpty();
    }

    /** One bit for each, by its number. */
    public long capabilityMask() {
        return mask(capabilities);
    }

    /** Likewise for those that the container does not have, whatever else would give them. */
    public long droppedMask() {
        return mask(droppedCapabilities)
                & ~mask(capabilities.stream().filter(name -> !name.equals(ALL)).toList());
    }

    private static long mask(List<String> names) {
        return names.contains(ALL)
                ? -1
                : names.stream()
                        .mapToLong(name -> 1L << CAPABILITIES.indexOf(name))
                        .sum();
    }

    /** A host name or {@code *.DOMAIN} in its usual spelling. Anything else is refused. */
    public static String authorityHost(String text) {
        Destination named = new Destination(text, 0);
        if (named.range().isPresent()) {
            throw RametException.invalid("an authority is for a host name or *.DOMAIN, and " + text + " is an address");
        }
        return named.target();
    }

    private static List<String> capabilities(List<String> texts) {
        return texts.stream().map(SecuritySpec::capability).distinct().sorted().toList();
    }

    private static String capability(String text) {
        String name = text.toUpperCase(Locale.ROOT).replaceFirst("^CAP_", "");
        if (!name.equals(ALL) && !CAPABILITIES.contains(name)) {
            throw RametException.invalid("\"" + text + "\" is not a capability, such as NET_ADMIN");
        }
        return name;
    }
}
