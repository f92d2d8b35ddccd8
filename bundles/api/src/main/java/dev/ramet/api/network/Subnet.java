package dev.ramet.api.network;

import dev.ramet.api.RametException;
import java.math.BigInteger;
import java.net.Inet4Address;
import java.net.Inet6Address;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A range of IPv4 or IPv6 addresses. A single address is one too.
 *
 * @param address the first, in its shortest form; bits past the prefix are cleared
 */
public record Subnet(String address, int prefixLength) {
    private static final Pattern LITERAL =
            Pattern.compile("(?:0|[1-9][0-9]{0,2})(?:\\.(?:0|[1-9][0-9]{0,2})){3}|[0-9a-fA-F]*:[0-9a-fA-F:.]{1,44}");
    private static final Pattern ZERO_GROUPS = Pattern.compile("(?:^|:)0(?::0)+(?::|$)");

    public Subnet {
        byte[] bytes = bytesOf(address);
        int bits = bytes.length * Byte.SIZE;
        if (prefixLength < 0 || prefixLength > bits) {
            throw RametException.invalid("the prefix length of " + address + " must be from 0 to " + bits);
        }
        int hostBits = bits - prefixLength;
        address = text(new BigInteger(1, bytes).shiftRight(hostBits).shiftLeft(hostBits), bytes.length);
    }

    /** Reads {@code ADDRESS} or {@code ADDRESS/LENGTH}. */
    public static Subnet parse(String text) {
        String[] parts = text.strip().split("/", 2);
        if (parts.length > 1 && !parts[1].matches("[0-9]{1,3}")) {
            throw RametException.invalid("\"" + text + "\" is not a range such as 10.1.0.0/24");
        }
        return parts.length > 1 ? new Subnet(parts[0], Integer.parseInt(parts[1])) : of(bytesOf(parts[0]));
    }

    /** The single address of these 4 or 16 bytes. */
    public static Subnet of(byte[] address) {
        return new Subnet(text(new BigInteger(1, address), address.length), address.length * Byte.SIZE);
    }

    public byte[] bytes() {
        return bytesOf(address);
    }

    public boolean hasIpv6() {
        return address.contains(":");
    }

    public BigInteger size() {
        return BigInteger.ONE.shiftLeft(bits() - prefixLength);
    }

    /** The single address this far from the first. */
    public Subnet at(BigInteger offset) {
        return new Subnet(text(new BigInteger(1, bytes()).add(offset), bits() / Byte.SIZE), bits());
    }

    public Subnet at(long offset) {
        return at(BigInteger.valueOf(offset));
    }

    /** The range of another length that holds its first address. */
    public Subnet withLength(int length) {
        return new Subnet(address, length);
    }

    public boolean contains(Subnet other) {
        return hasIpv6() == other.hasIpv6()
                && prefixLength <= other.prefixLength
                && equals(prefixLength == other.prefixLength ? other : other.withLength(prefixLength));
    }

    public boolean overlaps(Subnet other) {
        return contains(other) || other.contains(this);
    }

    @Override
    public String toString() {
        return prefixLength == bits() ? address : address + "/" + prefixLength;
    }

    private int bits() {
        return hasIpv6() ? 128 : 32;
    }

    private static byte[] bytesOf(String literal) {
        try {
            // Java also takes forms such as 10.1, and zones, which nftables would read differently.
            if (LITERAL.matcher(literal).matches()) {
                // InetAddress would try IPv4 first, at the cost of an exception.
                byte[] bytes = (literal.contains(":")
                                ? Inet6Address.ofLiteral(literal)
                                : Inet4Address.ofLiteral(literal))
                        .getAddress();
                return bytes.length == 4 && literal.contains(":")
                        ? ByteBuffer.allocate(16)
                                .putInt(8, 0xffff)
                                .put(12, bytes)
                                .array()
                        : bytes;
            }
        } catch (IllegalArgumentException e) {
            // Refused below.
        }
        throw RametException.invalid("\"" + literal + "\" is not an IP address");
    }

    private static String text(BigInteger number, int bytes) {
        if (bytes == 4) {
            int value = number.intValue();
            return (value >>> 24) + "." + (value >> 16 & 255) + "." + (value >> 8 & 255) + "." + (value & 255);
        }
        String full = IntStream.range(0, 8)
                .mapToObj(group ->
                        Integer.toHexString(number.shiftRight(112 - 16 * group).intValue() & 0xffff))
                .collect(Collectors.joining(":"));
        return ZERO_GROUPS
                .matcher(full)
                .results()
                .max(Comparator.comparingInt(run -> run.group().replace(":", "").length()))
                .map(run -> full.substring(0, run.start()) + "::" + full.substring(run.end()))
                .orElse(full);
    }

    /** The addresses that hosts can have, lowest first: in a part of it, or with null in all. */
    public Stream<Subnet> hosts(@Nullable Subnet part) {
        Subnet from = part == null ? this : part;
        List<Subnet> ends = List.of(at(0), at(size().longValue() - 1));
        return LongStream.range(0, from.size().longValue())
                .mapToObj(from::at)
                .filter(address -> !ends.contains(address));
    }
}
