package dev.ramet.api.hypervisor;

import org.osgi.annotation.versioning.ConsumerType;

/** The ability of a {@link LayerSwitching} hypervisor to copy layers of a running VM's disk into the top one. */
@ConsumerType
public interface LayerStreaming {
    /**
     * Starts to copy the layers from this index upwards, or looks how far that has come. Returns true once the top layer
     * has all their data for good, and they are closed. {@link LayerSwitching#switchToTopLayer} ends a copy that is under
     * way. The bottom layer is never copied.
     */
    boolean streamIntoTopLayer(MachineSpec spec, int lowest);
}
