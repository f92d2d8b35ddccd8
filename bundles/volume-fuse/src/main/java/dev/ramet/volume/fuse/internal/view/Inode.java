package dev.ramet.volume.fuse.internal.view;

import dev.ramet.support.RawText;
import dev.ramet.support.Struct;
import java.nio.ByteBuffer;
import java.util.SortedMap;
import java.util.TreeMap;

/** All of a file but its bytes. What its type has no use for is empty. */
final class Inode {
    final SortedMap<String, byte[]> attributes = new TreeMap<>();
    final Listing names = new Listing();
    Metadata metadata;
    String linkTarget = "";
    Extents extents = new Extents();

    Inode(Metadata metadata) {
        this.metadata = metadata;
    }

    /** Throws an unchecked exception if the bytes are no inode. */
    static Inode read(ByteBuffer in) {
        Inode inode = new Inode(Metadata.read(in));
        inode.linkTarget = RawText.readTerminated(in);
        for (int count = in.getInt(); count > 0; count--) {
            inode.attributes.put(RawText.readTerminated(in), readValue(in));
        }
        for (int count = in.getInt(); count > 0; count--) {
            inode.names.put(Listing.Child.read(in));
        }
        inode.extents = Extents.read(in);
        return inode;
    }

    static byte[] readValue(ByteBuffer in) {
        byte[] value = new byte[Math.clamp(in.getInt(), 0, in.remaining())];
        in.get(value);
        return value;
    }

    Struct writeTo(Struct out) {
        metadata.writeTo(out);
        out.text(linkTarget).u32(attributes.size());
        attributes.forEach((name, value) -> out.text(name).u32(value.length).bytes(value));
        out.u32(names.size());
        names.from(0).forEach(child -> child.writeTo(out));
        extents.writeTo(out);
        return out;
    }
}
