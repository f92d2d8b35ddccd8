package dev.ramet.api.network;

import java.util.Locale;

/** The transport of a published port. */
public enum Protocol {
    TCP,
    UDP;

    /** As users and the host's tools write it. */
    public String word() {
        return name().toLowerCase(Locale.ROOT);
    }
}
