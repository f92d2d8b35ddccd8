package dev.ramet.api.service;

import dev.ramet.api.network.Destination;

/**
 * The user's name and password for an HTTP proxy.
 *
 * @param token the two as the Basic scheme encodes them
 */
public record ProxyLogin(Destination proxy, String token) {
    @Override
    public String toString() {
        return "a login to " + proxy;
    }
}
