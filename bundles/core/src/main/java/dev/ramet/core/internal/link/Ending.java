package dev.ramet.core.internal.link;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.StartFailure;

/** How a channel ended. */
public sealed interface Ending {
    /** The command's own status, or 128 plus the signal that killed it. */
    record Exited(int status) implements Ending {}

    /** It never ran. */
    record NotStarted(int status, String reason) implements Ending {}

    /** The workload asked for a reboot. */
    record Reboot() implements Ending {}

    /** No status will ever come. */
    record Lost(String reason) implements Ending {}

    /** The exit status, or the exception that explains why there is none. */
    default int statusOrThrow() {
        return switch (this) {
            case Exited(int status) -> status;
            case NotStarted(int status, String reason) -> throw new StartFailure(status, reason);
            case Reboot() -> throw new RametException("the VM is rebooting");
            case Lost(String reason) -> throw new RametException(reason);
        };
    }
}
