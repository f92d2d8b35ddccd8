package dev.ramet.linux;

import dev.ramet.api.Availability;
import dev.ramet.api.hypervisor.Grant;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Whether a confined VMM may have its page faults served from outside the kernel. */
public final class Userfaults {
    /** Since Linux 6.1. Whoever may open it needs no other right. */
    public static final Path DEVICE = Path.of("/dev/userfaultfd");

    private static final Path SWITCH = Path.of("/proc/sys/vm/unprivileged_userfaultfd");

    private Userfaults() {}

    public static Availability availability() {
        return hasDevice() || isOpenToAll()
                ? new Availability.Available()
                : new Availability.Unavailable(
                        "this memory mode needs the right to use userfaultfd",
                        Files.exists(DEVICE)
                                ? "ramet doctor --fix"
                                : "use Linux 6.1 or later, which can give that right to one user");
    }

    /** What a VMM needs in its jail. */
    public static List<Grant> grants() {
        return hasDevice() ? List.of(new Grant(DEVICE, Grant.Access.DEVICE)) : List.of();
    }

    private static boolean hasDevice() {
        return Files.isReadable(DEVICE) && Files.isWritable(DEVICE);
    }

    private static boolean isOpenToAll() {
        try (BufferedReader value = Files.newBufferedReader(SWITCH)) {
            return "1".equals(value.readLine());
        } catch (IOException e) {
            return false;
        }
    }
}
