package dev.ramet.api.network;

/**
 * An address at which a VM is known.
 *
 * @param network a named network, or the VM's mode
 */
public record VmAddress(String network, String address) {}
