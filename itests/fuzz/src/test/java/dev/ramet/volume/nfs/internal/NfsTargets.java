package dev.ramet.volume.nfs.internal;

import static dev.ramet.fuzz.Target.hex;

import dev.ramet.api.volume.Mount;
import dev.ramet.fuzz.Target;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;

public final class NfsTargets {
    private NfsTargets() {}

    public static List<Target> all() {
        String call =
                "00000001 00000000 00000002 000186a3 00000003 %08x 00000001 00000000 00000000 00000000 00000001 aa000000 %s";
        return List.of(Target.ofBytes(
                        "nfs-calls",
                        NfsTargets::judge,
                        RpcStream.frame(hex(call.formatted(2, "00000000 00000001 00000000 00000000 00000000"))),
                        RpcStream.frame(hex(call.formatted(8, "00000001 61000000 00000000 00000001 000009ed"))))
                .refusingWith(IOException.class));
    }

    private static void judge(byte[] input) throws IOException {
        NfsGuard.Connector noServer = () -> {
            throw new IOException("there is no server");
        };
        try (NfsGuard guard = new NfsGuard(new Mount("/a", "/a", false, false, false), noServer)) {
            guard.refusal(new RpcStream(new ByteArrayInputStream(input)).next());
        }
    }
}
