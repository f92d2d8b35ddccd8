package dev.ramet.core.internal.link;

import dev.ramet.api.RametException;
import dev.ramet.api.Trace;
import dev.ramet.api.vm.MountSpec;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.Quota;
import dev.ramet.api.vm.SecuritySpec;
import dev.ramet.api.vm.TerminalSize;
import dev.ramet.api.vm.Ulimit;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.api.volume.Share;
import dev.ramet.support.Struct;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The fields of commands and mounts, as the agent reads them. */
public final class Requests {
    /** Linux allows a command's arguments and variables 2 MiB by default. */
    private static final int MAX_COMMAND_BYTES = 2 << 20;

    private static final long MAX_OPEN_FILES = 1 << 20;
    static final int KIND_MAIN = 0;
    static final int KIND_EXEC = 1;
    static final int KIND_VM_EXEC = 2;
    static final int KIND_TCP = 3;
    static final int KIND_ACCEPT = 4;
    static final int KIND_UNFROZEN = 5;
    static final int KIND_KEPT = 6;
    static final int KIND_FOLLOW = 7;
    static final int KIND_FEED = 8;
    static final int KIND_DIAL = 9;
    private static final int TERMINAL = 1;
    private static final int INPUT = 2;
    static final int PRIVILEGED = 4;
    static final int DETACHED = 8;
    static final int MAKE_DIRECTORY = 16;
    private static final int TRACE = 32;
    static final int REHEARSAL = 64;
    static final int BUILT_IN = 128;

    private Requests() {}

    /** A container's main command. */
    public static Struct workload(ProcessSpec process, VmSpec vm) {
        return command(KIND_MAIN, MAKE_DIRECTORY, TrustVariables.addTo(process, vm))
                .u8(0)
                .then(confinement(vm.security(), vm.workload().init()));
    }

    /** Another command there. If it is contained and is killed, even the daemons that it started die. */
    public static Struct exec(int flags, ProcessSpec process, boolean contained, VmSpec vm) {
        return command(KIND_EXEC, flags, TrustVariables.addTo(process, vm))
                .u8(contained ? 1 : 0)
                .then(confinement(vm.security(), false));
    }

    /** The user owns a new volume whose place the image does not have. */
    public static Struct mount(int number, MountSpec mount, Share.InGuest how, String user, boolean firstStart) {
        int flags = (mount.readOnly() ? 1 : 0)
                | (mount.access().setuid() ? 2 : 0)
                | (mount.access().devices() ? 4 : 0)
                | (how.isFile() ? 8 : 0)
                | (mount instanceof MountSpec.Volume ? 16 : 0)
                | (mount instanceof MountSpec.Volume volume && volume.noCopy() ? 32 : 0)
                | (firstStart ? 64 : 0);
        Struct fields = new Struct()
                .u32(number)
                .u8(flags)
                .text(how.type())
                .text(how.source())
                .text(how.options());
        return fields.text(mount.target())
                .text(user)
                .u8(mount instanceof MountSpec.Tmpfs tmpfs && !tmpfs.executable() ? 1 : 0)
                .text(mount instanceof MountSpec.Volume volume ? volume.subpath() : "");
    }

    /** What to write to which file, for those limits that are given. The cgroup's path ends in a slash. */
    public static Map<String, String> cgroupFiles(String cgroup, Quota quota) {
        Map<String, String> files = new TreeMap<>();
        if (quota.memoryBytes() > 0) {
            files.put(cgroup + "memory.max", "" + quota.memoryBytes());
        }
        if (quota.milliCpus() > 0) {
            files.put(cgroup + "cpu.max", quota.milliCpus() * 100L + " 100000");
        }
        if (quota.processes() > 0) {
            files.put(cgroup + "pids.max", "" + quota.processes());
        }
        return files;
    }

    static Struct command(int kind, int flags, ProcessSpec process) {
        TerminalSize size = Objects.requireNonNullElse(process.terminal(), new TerminalSize(0, 0));
        Struct fields = new Struct()
                .u8(kind)
                .u8(flags
                        | (Trace.isOn() ? TRACE : 0)
                        | (process.terminal() != null ? TERMINAL : 0)
                        | (process.input() ? INPUT : 0)
                        | (process.privileged() ? PRIVILEGED : 0))
                .u32(size.rows())
                .u32(size.columns())
                .text(process.workingDirectory())
                .text(process.user())
                .texts(process.arguments())
                .texts(process.environment());
        if (fields.size() > MAX_COMMAND_BYTES) {
            throw RametException.invalid("the command's arguments and variables are over the limit of 2 MiB");
        }
        return fields;
    }

    private static Struct confinement(SecuritySpec security, boolean underInit) {
        Struct fields = new Struct()
                .u8(underInit ? 1 : 0)
                .u8(security.noNewPrivileges() ? 1 : 0)
                .u64(security.droppedMask())
                .text(security.oomScoreAdjust() == 0 ? "" : "" + security.oomScoreAdjust())
                .texts(security.groups());
        // The last of a name wins. Linux has no unlimited number of open files.
        security.ulimits().stream()
                .collect(Collectors.toMap(Ulimit::number, limit -> limit, (_, later) -> later))
                .forEach((number, limit) -> {
                    long most = limit.name().equals("nofile") ? MAX_OPEN_FILES : -1;
                    fields.u8(number)
                            .u64(limit.soft() < 0 ? most : limit.soft())
                            .u64(limit.hard() < 0 ? most : limit.hard());
                });
        return fields;
    }
}
