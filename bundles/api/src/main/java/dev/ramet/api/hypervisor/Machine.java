package dev.ramet.api.hypervisor;

import dev.ramet.api.RametException;
import java.io.IOException;
import java.nio.channels.ByteChannel;
import org.osgi.annotation.versioning.ConsumerType;

/** A running VMM. Calls block, and throw {@link RametException} on failure. */
@ConsumerType
public interface Machine {
    /** Opens a byte stream to the guest's agent. Called again whenever the stream breaks. */
    ByteChannel openLink() throws IOException;

    /** Stops the processors. Does nothing if they are stopped. */
    void pause();

    /** Lets the processors run, whatever state an unfinished operation left. Does nothing if they are running. */
    void resume();
}
