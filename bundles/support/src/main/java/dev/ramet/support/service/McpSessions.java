package dev.ramet.support.service;

import dev.ramet.api.Caller;
import dev.ramet.api.network.Egress;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.Term;
import dev.ramet.api.vm.VmSpec;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Consumer;
import org.osgi.annotation.versioning.ProviderType;

/** Registered by the optional bundle {@code mcp}. */
@ProviderType
public interface McpSessions {
    /** The settings of a session that changes nothing about its images. */
    VmSpec NO_SETTINGS = VmSpec.of("", ProcessSpec.of(List.of()));

    /**
     * What the person lets the model have. No tool can widen it.
     *
     * @param templates snapshots' tags and images; the first is the default
     * @param imageSettings the machine, mounts and variables of a sandbox that is made of an image
     * @param emulation whether a sandbox may run on an emulated engine
     * @param term of every sandbox and checkpoint, so that they go even if the session cannot remove them
     */
    record Grant(
            List<String> templates,
            VmSpec imageSettings,
            Egress egress,
            boolean emulation,
            int sandboxes,
            int checkpoints,
            Term term) {}

    /** Speaks the Model Context Protocol until the input ends, and then removes all that the session has made. */
    void serve(Grant grant, InputStream input, Consumer<ByteBuffer> output, Caller caller);
}
