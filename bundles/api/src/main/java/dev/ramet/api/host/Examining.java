package dev.ramet.api.host;

import dev.ramet.api.Plugin;
import java.util.List;
import org.osgi.annotation.versioning.ConsumerType;

/** The ability of a {@link Plugin} to tell {@code doctor} more than whether it is available. */
@ConsumerType
public interface Examining {
    /** Called only while it is available. */
    List<Finding> examine();
}
