package dev.ramet.core.internal.scrub;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The layout of a kernel's structures, from the description that it carries in the BPF Type Format, BTF. */
final class KernelTypes {
    static final int MAX_BYTES = 32 << 20;

    private static final short MAGIC = (short) 0xEB9F;
    private static final int HEAD_BYTES = 12;
    private static final int MEMBER_BYTES = 12;
    private static final int ARRAY = 3;
    private static final int STRUCT = 4;
    private static final int UNION = 5;
    private static final int MAX_NAME_BYTES = 128;
    private static final int MAX_MEMBERS = 4096;

    /** By kind of type: the bytes that follow its head, once and for each of its items. */
    private static final int[] FIXED_BYTES = {0, 4, 0, 12, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 4, 0, 0, 4, 0, 0};

    private static final int[] ITEM_BYTES = {0, 0, 0, 0, 12, 12, 8, 0, 0, 0, 0, 0, 0, 8, 0, 12, 0, 0, 0, 12};

    /** A member's length is that of its array, or 1. */
    private record Member(int offset, int length) {}

    private final ByteBuffer btf;
    private final int names;

    /** Where each type is described, by its number. The first is void. */
    private final List<Integer> types = new ArrayList<>(List.of(0));

    private final Map<String, Integer> structs = new HashMap<>();
    private final Map<String, Map<String, Member>> members = new HashMap<>();

    /** A description that is cut short throws {@link IndexOutOfBoundsException}, here or later. */
    KernelTypes(ByteBuffer btf) throws IOException {
        this.btf = btf;
        if (btf.getShort(0) != MAGIC) {
            throw new IOException("its BTF is damaged");
        }
        int start = btf.getInt(4) + btf.getInt(8);
        names = btf.getInt(4) + btf.getInt(16);
        for (int at = start; at < start + btf.getInt(12); ) {
            types.add(at);
            if (kind(at) == STRUCT) {
                structs.putIfAbsent(name(at), at);
            }
            at += HEAD_BYTES + FIXED_BYTES[kind(at)] + ITEM_BYTES[kind(at)] * items(at);
        }
    }

    int size(String struct) throws IOException {
        return btf.getInt(Optional.ofNullable(structs.get(struct)).orElseThrow(() -> lacking(struct)) + 8);
    }

    boolean has(String struct, String member) {
        return membersOf(struct).containsKey(member);
    }

    int offset(String struct, String member) throws IOException {
        return member(struct, member).offset();
    }

    int length(String struct, String member) throws IOException {
        return member(struct, member).length();
    }

    private Member member(String struct, String name) throws IOException {
        return Optional.ofNullable(membersOf(struct).get(name)).orElseThrow(() -> lacking(struct + "." + name));
    }

    /** Those of an unnamed struct or union within it count as its own. */
    private Map<String, Member> membersOf(String struct) {
        return members.computeIfAbsent(struct, _ -> {
            record Part(int type, int offset) {}
            Map<String, Member> found = new HashMap<>();
            List<Part> parts = new ArrayList<>();
            Optional.ofNullable(structs.get(struct)).ifPresent(type -> parts.add(new Part(type, 0)));
            for (int left = MAX_MEMBERS; !parts.isEmpty(); ) {
                Part part = parts.removeLast();
                for (int index = 0; index < items(part.type()) && left-- > 0; index++) {
                    int at = part.type() + HEAD_BYTES + index * MEMBER_BYTES;
                    int type = types.get(btf.getInt(at + 4));
                    // The top byte is the width of a bit field.
                    int offset = part.offset() + (btf.getInt(at + 8) & 0xFF_FFFF) / Byte.SIZE;
                    if (name(at).isEmpty() && (kind(type) == STRUCT || kind(type) == UNION)) {
                        parts.add(new Part(type, offset));
                    } else {
                        int length = kind(type) == ARRAY ? btf.getInt(type + HEAD_BYTES + 8) : 1;
                        found.putIfAbsent(name(at), new Member(offset, Math.clamp(length, 0, 1 << 16)));
                    }
                }
            }
            return found;
        });
    }

    private int kind(int type) {
        return btf.getInt(type + 4) >> 24 & 0x1F;
    }

    private int items(int type) {
        return btf.getInt(type + 4) & 0xFFFF;
    }

    private String name(int typeOrMember) {
        int start = names + btf.getInt(typeOrMember);
        int length = 0;
        while (length < MAX_NAME_BYTES && btf.get(start + length) != 0) {
            length++;
        }
        return US_ASCII.decode(btf.slice(start, length)).toString();
    }

    private static IOException lacking(String what) {
        return new IOException("it has no " + what);
    }
}
