package dev.ramet.api.client;

import java.util.List;
import org.osgi.annotation.versioning.ConsumerType;

/** Runs command lines. */
@ConsumerType
public interface CommandHandler {
    /** The reply to a command that ends with {@link Client#isLeaving}: the client resumes it or reports the break. */
    int NO_STATUS = -1;

    /** Whether this command line is for it. */
    boolean accepts(List<String> arguments);

    /** Returns the exit status. The thread is interrupted if the client goes away. */
    int run(List<String> arguments, Client client);
}
