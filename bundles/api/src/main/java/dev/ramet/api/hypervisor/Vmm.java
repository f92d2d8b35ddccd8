package dev.ramet.api.hypervisor;

import dev.ramet.api.process.Program;
import java.util.List;

/**
 * How to start a VMM. Its standard output must be the guest's console, and it must exit when the guest resets, panics
 * or powers off.
 *
 * @param sockets Unix sockets to create in the folder, which the VMM inherits, already listening, as descriptors from
 *     {@link #FIRST_SOCKET_DESCRIPTOR} upwards
 */
public record Vmm(Program program, List<String> sockets) {
    public static final int TAP_DESCRIPTOR = 3;
    public static final int FIRST_SOCKET_DESCRIPTOR = 4;

    public Vmm {
        sockets = List.copyOf(sockets);
    }
}
