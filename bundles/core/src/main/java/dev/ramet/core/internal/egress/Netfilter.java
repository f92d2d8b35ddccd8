package dev.ramet.core.internal.egress;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.ramet.api.network.Destination;
import dev.ramet.api.network.Subnet;
import dev.ramet.core.internal.network.PolicyRules;
import dev.ramet.core.internal.network.RouterRules;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Collection;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.stream.Stream;

/** The few netlink messages that pass between the daemon and a router's netfilter. The numbers are Linux's. */
final class Netfilter {
    private static final int HEADER_BYTES = 16;
    private static final int FAMILY_HEADER_BYTES = 4;
    private static final int ERROR = 2;
    private static final int BATCH_BEGIN = 16;
    private static final int BATCH_END = 17;
    private static final int TABLES = 10;
    private static final int NEW_ELEMENT = TABLES << 8 | 12;
    private static final int DELETE_ELEMENTS = TABLES << 8 | 14;
    private static final int LOGGED_PACKET = 4 << 8;
    private static final int LOG_SETTINGS = LOGGED_PACKET | 1;
    private static final int REQUEST = 1;
    private static final int CREATE = 0x400;
    private static final int INET = 1;
    private static final int NESTED = 0x8000;
    private static final int PAYLOAD = 9;
    private static final int PREFIX = 10;
    private static final int COPIED_BYTES = 64;
    private static final int ALREADY_BOUND = -16;

    private Netfilter() {}

    /** An address that an allowed name has resolved to. Port zero is every port. */
    record Opening(Subnet address, int port) {}

    /** Asks for the start of each packet that the rules log, at once. */
    static byte[] watchLog() {
        return message(
                LOG_SETTINGS,
                0,
                PolicyRules.LOG_GROUP,
                attribute(1, new byte[] {1}),
                attribute(
                        2,
                        ByteBuffer.allocate(6)
                                .putInt(COPIED_BYTES)
                                .put((byte) 2)
                                .array()),
                attribute(5, ByteBuffer.allocate(4).putInt(1).array()));
    }

    static byte[] open(Collection<Opening> openings) {
        return batch(openings.stream().map(opening -> {
            byte[] address = opening.address().bytes();
            byte[] key = opening.port() == 0
                    ? address
                    : ByteBuffer.allocate(address.length + 4)
                            .put(address)
                            .putShort((short) opening.port())
                            .array();
            return aboutSet(
                    NEW_ELEMENT,
                    PolicyRules.setOf(opening.address().hasIpv6(), opening.port() != 0),
                    attribute(NESTED | 3, attribute(NESTED | 1, attribute(NESTED | 1, attribute(1, key)))));
        }));
    }

    static byte[] closeAll() {
        return batch(Stream.of(false, true)
                .flatMap(ipv6 -> Stream.of(PolicyRules.setOf(ipv6, false), PolicyRules.setOf(ipv6, true)))
                .map(set -> aboutSet(DELETE_ELEMENTS, set, new byte[0])));
    }

    /** Passes on each logged packet in what the kernel sent, with whether it was allowed, and each error number. */
    static void read(ByteBuffer messages, BiConsumer<ByteBuffer, Boolean> logged, IntConsumer failed) {
        ByteBuffer in = messages.slice().order(ByteOrder.nativeOrder());
        for (int at = 0; at + HEADER_BYTES + FAMILY_HEADER_BYTES <= in.limit(); ) {
            int end = at + Math.clamp(in.getInt(at), HEADER_BYTES, in.limit() - at);
            int type = in.getShort(at + 4);
            if (type == ERROR && in.getInt(at + HEADER_BYTES) != ALREADY_BOUND) {
                failed.accept(-in.getInt(at + HEADER_BYTES));
            }
            boolean isAllowed = false;
            for (int field = at + HEADER_BYTES + FAMILY_HEADER_BYTES; type == LOGGED_PACKET && field + 4 <= end; ) {
                int length = Math.clamp(in.getShort(field), 4, end - field);
                ByteBuffer value = in.slice(field + 4, length - 4);
                if (in.getShort(field + 2) == PREFIX) {
                    isAllowed = US_ASCII.decode(value).toString().startsWith(PolicyRules.ALLOWED_PREFIX);
                } else if (in.getShort(field + 2) == PAYLOAD) {
                    logged.accept(value, isAllowed);
                }
                field += aligned(length);
            }
            at = aligned(end);
        }
    }

    /** Such as {@code tcp 192.0.2.1:443}, from the start of an IP packet. */
    static String describe(ByteBuffer packet) {
        ByteBuffer whole =
                ByteBuffer.allocate(2 * COPIED_BYTES).put(packet.slice(0, Math.min(packet.limit(), COPIED_BYTES)));
        boolean ipv6 = (whole.get(0) & 0xf0) == 0x60;
        byte[] address = new byte[ipv6 ? 16 : 4];
        whole.get(ipv6 ? 24 : 16, address);
        int port = Short.toUnsignedInt(whole.getShort((ipv6 ? 40 : 4 * (whole.get(0) & 15)) + 2));
        String target = Subnet.of(address).toString();
        int protocol = Byte.toUnsignedInt(whole.get(ipv6 ? 6 : 9));
        return switch (protocol) {
            case 6 -> "tcp " + new Destination(target, port);
            case 17 -> "udp " + new Destination(target, port);
            case 1, 58 -> "icmp " + target;
            default -> "protocol-" + protocol + " " + target;
        };
    }

    private static byte[] aboutSet(int type, String set, byte[] elements) {
        return message(type, INET, 0, text(1, RouterRules.TABLE), text(2, set), elements);
    }

    private static byte[] batch(Stream<byte[]> messages) {
        return joined(Stream.of(
                        Stream.of(message(BATCH_BEGIN, 0, TABLES)), messages, Stream.of(message(BATCH_END, 0, TABLES)))
                .flatMap(Function.identity()));
    }

    private static byte[] message(int type, int family, int resource, byte[]... attributes) {
        byte[] body = joined(Stream.of(attributes));
        int length = HEADER_BYTES + FAMILY_HEADER_BYTES + body.length;
        return ByteBuffer.allocate(length)
                .order(ByteOrder.nativeOrder())
                .putInt(length)
                .putShort((short) type)
                .putShort((short) (type == NEW_ELEMENT ? REQUEST | CREATE : REQUEST))
                .putLong(0)
                .order(ByteOrder.BIG_ENDIAN)
                .putInt(family << 24 | resource)
                .put(body)
                .array();
    }

    private static byte[] text(int type, String value) {
        return attribute(type, (value + "\0").getBytes(US_ASCII));
    }

    private static byte[] attribute(int type, byte[] value) {
        return ByteBuffer.allocate(aligned(4 + value.length))
                .order(ByteOrder.nativeOrder())
                .putShort((short) (4 + value.length))
                .putShort((short) type)
                .put(value)
                .array();
    }

    private static byte[] joined(Stream<byte[]> parts) {
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        parts.forEach(all::writeBytes);
        return all.toByteArray();
    }

    private static int aligned(int length) {
        return (length + 3) & ~3;
    }
}
