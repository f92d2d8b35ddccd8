package dev.ramet.image.store.internal.merge;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** A POSIX access control list, as Linux keeps it in an attribute: a version, then entries of a tag, permissions and an id. */
final class AccessList {
    static final String ATTRIBUTE = "system.posix_acl_access";

    private static final int VERSION_BYTES = 4;
    private static final int ENTRY_BYTES = 8;
    private static final int NAMED_USER = 0x02;
    private static final int OWNING_GROUP = 0x04;
    private static final int NAMED_GROUP = 0x08;

    private AccessList() {}

    /**
     * A mode that gives nobody more than the list did. Beside a list, the group's bits are only a mask over its entries,
     * and whoever it names would otherwise get the permissions of the group or of others.
     */
    static int modeWithout(String list, int mode) {
        ByteBuffer entries = ByteBuffer.wrap(list.getBytes(ISO_8859_1)).order(ByteOrder.LITTLE_ENDIAN);
        int mask = mode >> 3 & 7;
        int group = mask;
        int others = mode & 7;
        for (int at = VERSION_BYTES; at + ENTRY_BYTES <= entries.limit(); at += ENTRY_BYTES) {
            int tag = entries.getShort(at);
            int permissions = entries.getShort(at + Short.BYTES) & mask;
            if (tag == NAMED_USER || tag == OWNING_GROUP) {
                group &= permissions;
            }
            if (tag == NAMED_USER || tag == NAMED_GROUP) {
                others &= permissions;
            }
        }
        return (mode & ~077) | group << 3 | others;
    }
}
