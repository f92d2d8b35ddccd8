package dev.ramet.api.sim;

import org.osgi.annotation.versioning.ConsumerType;

/** Carries out planned operations, for a file's {@code java: NAME}. Register one as a service. Several seeds may call it at once. */
@ConsumerType
public interface Driver {
    String name();

    /** It is interrupted at the file's timeout, and the operation is then {@code info}. An exception fails the harness. */
    Completion perform(String operation, String valueJson, Testbed system) throws InterruptedException;

    /** A line of the history. */
    enum Type {
        INVOKE,
        OK,
        /** It certainly had no effect. */
        FAIL,
        /** It may or may not have had one. */
        INFO
    }

    /** Of any type but {@code INVOKE}. */
    record Completion(Type type, String valueJson) {}
}
