package dev.ramet.api.sim;

import java.util.List;
import org.osgi.annotation.versioning.ConsumerType;

/** Judges a run, for a file's {@code java: NAME}. Register one as a service. Several seeds may call it at once. */
@ConsumerType
public interface Check {
    String name();

    /**
     * Returns a message for each violation.
     *
     * @param history the lines of {@code history.jsonl} so far
     * @param ledger those of {@code ledger.jsonl}
     */
    List<String> violations(List<String> history, List<String> ledger, Testbed system) throws InterruptedException;
}
