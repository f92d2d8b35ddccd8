package dev.ramet.api.network;

/** The transport of a published port. */
public enum Protocol {
    TCP,
    UDP
}
