package dev.ramet.core.internal.envelope;

import dev.ramet.fuzz.Target;
import java.io.IOException;
import java.util.List;

public final class EnvelopeTargets {
    private EnvelopeTargets() {}

    public static List<Target> all() {
        String trailer =
                "-----BEGIN SSH SIGNATURE-----\nU1NIU0lHAAAAAQAAAA==\n-----END SSH SIGNATURE-----\n\nRAMETSIGNED 1\n";
        return List.of(Target.ofText("signature-trailers", text -> new Trailer(text).signature(), trailer)
                .refusingWith(IOException.class));
    }
}
