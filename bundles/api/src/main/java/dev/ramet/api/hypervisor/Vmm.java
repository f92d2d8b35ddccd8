package dev.ramet.api.hypervisor;

import dev.ramet.api.process.Program;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How to start a VMM. Its standard output must be the guest's console. Ramet ends it when the kernel says there that it
 * halts, powers off or restarts, or has finished a panic, so the VMM need not exit by itself.
 *
 * <p>It runs confined. Beyond its grants it sees only its program, the system's libraries if that needs them,
 * {@code /dev/null}, {@code /dev/urandom}, the nodes for its accelerator and tap, and {@link #OWN_FOLDER}.
 *
 * @param sockets Unix sockets to create in the VM's folder, which the VMM inherits, already listening, as descriptors
 *     from {@link #FIRST_SOCKET_DESCRIPTOR} upwards
 * @param files inherited, open for reading, as the descriptors after those
 */
public record Vmm(
        Program program,
        List<Grant> grants,
        TapAccess tap,
        List<String> sockets,
        List<Path> files,
        @Nullable Companion companion) {
    public static final int FIRST_TAP_DESCRIPTOR = 3;
    public static final int FIRST_SOCKET_DESCRIPTOR = FIRST_TAP_DESCRIPTOR + Cards.MAX;

    /**
     * The one place in the VM's folder where the VMM can make files. It is emptied before each start. A guest that has
     * taken over the VMM decides what is there, so follow no link in it.
     */
    public static final String OWN_FOLDER = "vmm";

    public Vmm {
        grants = List.copyOf(grants);
        sockets = List.copyOf(sockets);
        files = List.copyOf(files);
    }

    /**
     * A program that serves the VMM from outside its confinement, in the VM's folder. It prints something once it is ready, and the VM
     * ends if it fails.
     *
     * @param socketPairs how many connected sockets the two share: the VMM's follow its files, and the companion's start at descriptor 3
     * @param listener a Unix socket to create in the VM's folder, which the companion inherits after those
     */
    public record Companion(Program program, int socketPairs, String listener) {}

    /** One with no companion. */
    public Vmm(Program program, List<Grant> grants, TapAccess tap, List<String> sockets, List<Path> files) {
        this(program, grants, tap, sockets, files, null);
    }

    /** One that inherits nothing. */
    public Vmm(Program program, List<Grant> grants) {
        this(program, grants, TapAccess.BY_NAME, List.of(), List.of());
    }

    public Vmm withGrants(List<Grant> others) {
        return new Vmm(program, others, tap, sockets, files, companion);
    }

    /** How the VMM gets the host's ends of its network interfaces. */
    public enum TapAccess {
        /** Open from {@link #FIRST_TAP_DESCRIPTOR} upwards, with no offload header. */
        DESCRIPTOR,
        /** It opens each {@link Cards#tap} itself. */
        BY_NAME
    }
}
