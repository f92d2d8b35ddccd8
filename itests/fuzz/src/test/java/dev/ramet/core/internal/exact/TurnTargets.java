package dev.ramet.core.internal.exact;

import static dev.ramet.fuzz.Target.hex;

import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.core.internal.model.GuestInterface;
import dev.ramet.fuzz.Target;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;

public final class TurnTargets {
    private TurnTargets() {}

    public static List<Target> all() {
        VmSpec vm = VmSpec.of("image", ProcessSpec.of(List.of()));
        Blueprint.Service service =
                new Blueprint.Service(0, "a", vm, List.of(GuestInterface.OWN), List.of(0), List.of(), List.of());
        Blueprint blueprint = new Blueprint("group", "engine", 4096, 1, List.of(service), List.of("b"));
        return List.of(Target.ofBytes(
                "exact-turns",
                input -> new Events(blueprint, new Orders(blueprint))
                        .read(ByteBuffer.wrap(input).order(ByteOrder.LITTLE_ENDIAN)),
                hex("""
                        0100000000000000 01 06000000 00000000 01 78 02 04000000 00000000 03 08000000 00000000 01000000
                        04 0c000000 40000000 0a00020f 50000000 06 0d000000 0a00020f c0000201 06 50000000 07 04000000 00 61 7b7d
                        05 1b000000 0a00020f 00100000 1234 0100 0001 0000 0000 0000 01 61 00 0001 0001
                        """)));
    }
}
