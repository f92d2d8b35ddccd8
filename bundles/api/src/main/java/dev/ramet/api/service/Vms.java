package dev.ramet.api.service;

import dev.ramet.api.Caller;
import dev.ramet.api.RametException;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmSpec;
import java.util.List;
import org.osgi.annotation.versioning.ProviderType;

/** This home's VMs. Methods here and on {@link Vm} block, and throw {@link RametException} on failure. */
@ProviderType
public interface Vms {
    /** Fetches the image if need be, and makes a VM that is not yet started. */
    Vm create(VmSpec spec, Caller caller);

    /** The VM with this name, id or unambiguous id prefix. */
    Vm get(String nameOrId);

    /** Refuses the fixed host ports among these that a start would refuse just now. */
    void requireFree(List<PublishedPort> ports);

    /** Oldest first. */
    List<Vm> list();
}
