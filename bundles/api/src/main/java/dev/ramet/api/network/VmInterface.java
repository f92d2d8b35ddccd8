package dev.ramet.api.network;

import org.jspecify.annotations.Nullable;

/**
 * A network interface as its guest sees it.
 *
 * @param network null for the one that is on no named network
 * @param address its IPv4 address
 */
public record VmInterface(@Nullable String network, String address, int prefixLength, String gateway, String mac) {}
