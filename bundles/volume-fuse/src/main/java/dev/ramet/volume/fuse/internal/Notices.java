package dev.ramet.volume.fuse.internal;

import dev.ramet.api.volume.ShareLink;
import dev.ramet.support.RawText;
import dev.ramet.support.Struct;
import java.util.ArrayList;
import java.util.List;

/** What a server says to its guest unasked. */
final class Notices {
    private static final int INVALIDATE_INODE = 2;
    private static final int INVALIDATE_ENTRY = 3;
    private static final int DELETE = 6;

    private final ShareLink link;
    private final List<byte[]> hints = new ArrayList<>();
    private boolean anyQueued;

    Notices(ShareLink link) {
        this.link = link;
    }

    /** This takes no lock in the guest, and so has happened by the time that the next reply arrives. */
    void staleAttributes(Node node) {
        sendHints();
        link.send(
                ShareLink.Message.ANSWER,
                Struct.message(
                        0, INVALIDATE_INODE, new Struct().u64(node.id).u64(-1).u64(0)));
    }

    void staleContent(Node node) {
        queue(INVALIDATE_INODE, new Struct().u64(node.id).u64(0).u64(0));
    }

    void staleName(Node.Name name) {
        queue(INVALIDATE_ENTRY, new Struct().u64(name.folder().id).then(counted(name)));
    }

    /** This also ends the watches on the file itself. */
    void deleted(Node.Name name, Node node) {
        queue(DELETE, new Struct().u64(name.folder().id).u64(node.id).then(counted(name)));
    }

    /** The guest's kernel asks for the attributes of a folder or file after each change in it. */
    void hint(Node node, Struct attributes) {
        hints.add(new Struct().u64(node.id).then(attributes).toBytes());
    }

    /** They go just before the reply, so that one interrupt serves both. */
    void sendHints() {
        hints.forEach(hint -> link.send(ShareLink.Message.HINT, hint));
        hints.clear();
    }

    void replay(int changes, Node folder, String path, String name) {
        link.send(
                ShareLink.Message.REPLAY,
                new Struct().u8(changes).u64(folder.id).text(path).text(name).toBytes());
    }

    /** Whoever gets a lock must see what its last holder wrote, so that reply waits behind the notices. */
    void grant(byte[] reply) {
        link.send(anyQueued ? ShareLink.Message.IN_ORDER : ShareLink.Message.ANSWER, reply);
    }

    private void queue(int kind, Struct body) {
        sendHints();
        anyQueued = true;
        link.send(ShareLink.Message.IN_ORDER, Struct.message(0, kind, body));
    }

    private static Struct counted(Node.Name name) {
        return new Struct().u32(RawText.encode(name.name()).length).u32(0).text(name.name());
    }
}
