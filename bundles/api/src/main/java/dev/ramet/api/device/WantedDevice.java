package dev.ramet.api.device;

import dev.ramet.api.hypervisor.PciDevice;
import org.jspecify.annotations.Nullable;

/**
 * One device of a request.
 *
 * @param address null for any
 * @param model as {@link PciDevice#model}; null for any
 */
public record WantedDevice(
        @Nullable String address, @Nullable String model) {}
