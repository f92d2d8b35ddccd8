package dev.ramet.core.internal.launch;

import dev.ramet.api.vm.Copy;
import dev.ramet.core.internal.link.Agent;
import dev.ramet.core.internal.link.GuestStreams;
import dev.ramet.core.internal.model.SpecResolver;
import dev.ramet.core.internal.model.VmRecord;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

/** Puts files into a running container. */
public final class GuestFiles {
    private GuestFiles() {}

    public static void unpack(Agent agent, VmRecord vm, String path, Copy.Mode mode, Copy.Writer writer)
            throws IOException {
        List<String> command = List.of(
                "unpack",
                SpecResolver.inContainer(vm, path),
                switch (mode) {
                    case AS_PATH -> "copy";
                    case INTO -> "into";
                    case INTO_WITH_OWNERS -> "owned";
                },
                vm.resolved().process().user());
        try (GuestStreams guest = new GuestStreams(agent.builtIn(command, true))) {
            try (OutputStream out = guest.input()) {
                writer.write(out);
            }
            guest.finish();
        }
    }
}
