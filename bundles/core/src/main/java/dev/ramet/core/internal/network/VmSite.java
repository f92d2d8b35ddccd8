package dev.ramet.core.internal.network;

import dev.ramet.api.RametException;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.network.Site;
import dev.ramet.api.network.Subnet;
import dev.ramet.api.process.Program;
import dev.ramet.core.internal.folder.Holdings;
import dev.ramet.core.internal.model.GuestInterface;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** What a network mode is lent for one start. */
record VmSite(
        String tag,
        Path folder,
        NetworkSpec spec,
        List<PublishedPort> ports,
        List<GuestInterface> interfaces,
        Holdings holdings)
        implements Site {
    /** Shared by all homes, and emptied when the host restarts. */
    private static final Path LEASES = Path.of("/run/ramet/leases");

    @Override
    public List<Subnet> subnets() {
        return interfaces.stream().map(GuestInterface::subnet).toList();
    }

    @Override
    public boolean lease(String name) {
        try {
            Object namespace = Files.getAttribute(Path.of("/proc/self/ns/net"), "unix:ino");
            return holdings.take(Files.createDirectories(LEASES).resolve(namespace + "-" + name.replace('/', '_')));
        } catch (IOException e) {
            throw RametException.cannot("lease " + name, e);
        }
    }

    @Override
    public void undoWith(Program program) {
        holdings.undoWith(program);
    }
}
