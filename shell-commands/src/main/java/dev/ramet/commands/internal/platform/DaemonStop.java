package dev.ramet.commands.internal.platform;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.RametException;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Verb;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import picocli.CommandLine.Command;

@Command(description = "End the daemon. VMs keep running.", footer = "  ramet daemon stop")
public final class DaemonStop implements Verb {
    @Override
    public @Nullable Object call(Invocation invocation) {
        invocation.client().reportStatus(0);
        try {
            requireNonNull(invocation.services().bundles().getBundle(Constants.SYSTEM_BUNDLE_ID))
                    .stop();
        } catch (BundleException e) {
            throw new RametException("cannot stop the daemon: " + e.getMessage(), e);
        }
        return null;
    }
}
