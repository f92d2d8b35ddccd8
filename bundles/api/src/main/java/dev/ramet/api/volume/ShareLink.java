package dev.ramet.api.volume;

import dev.ramet.api.vm.Attachment;
import org.osgi.annotation.versioning.ProviderType;

/** A share's way to its guest. While the link is down, what is sent is dropped. */
@ProviderType
public interface ShareLink {
    /** What a FUSE server sends; {@code agent/share.c} and {@code agent/replay.c} read the layouts. */
    enum Message {
        /** From now on, send requests, and first repeat those that have no answer. */
        ATTACH,
        /** A reply, or a notice that cannot block. */
        ANSWER,
        /** A notice, or a reply that must not overtake the notices before it. At most 8 KiB. */
        IN_ORDER,
        /** Attributes with which the agent answers the next {@code GETATTR} of a node. */
        HINT,
        /** A change on the host, which the agent acts out for the guest's file watchers. */
        REPLAY
    }

    /** Called on the link's thread, which it may hold up to slow the guest down. */
    interface Listener {
        /** The link is up, for the first time or again. */
        void connected();

        /** A FUSE request as the guest sent it, which may be anything. */
        void request(byte[] bytes);
    }

    /** Replaces the listener. */
    void listen(Listener listener);

    /** Does not block. */
    void send(Message kind, byte[] bytes);

    /** The address in the guest at which {@link #accept} listens. */
    String RELAY_ADDRESS = "127.82.77.84";

    /** Listens for one TCP connection in the guest. Its bytes are the attachment's output and input. It ends any earlier one of that port. */
    Attachment accept(int port);
}
