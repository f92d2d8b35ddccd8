package dev.ramet.oci.tar;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.math.BigInteger;
import java.util.Arrays;

/** The fixed-size block that starts each member. */
final class HeaderBlock {
    static final int BYTES = 512;

    static final Field NAME = new Field(0, 100);
    static final Field MODE = new Field(100, 8);
    static final Field UID = new Field(108, 8);
    static final Field GID = new Field(116, 8);
    static final Field SIZE = new Field(124, 12);
    static final Field MODIFIED = new Field(136, 12);
    static final Field FLAG = new Field(156, 1);
    static final Field LINK_TARGET = new Field(157, 100);
    static final Field DEVICE_MAJOR = new Field(329, 8);
    static final Field DEVICE_MINOR = new Field(337, 8);

    private static final Field CHECKSUM = new Field(148, 8);
    private static final Field MAGIC = new Field(257, 6);
    private static final Field VERSION = new Field(263, 2);
    private static final Field PREFIX = new Field(345, 155);
    private static final String POSIX_MAGIC = "ustar";

    record Field(int offset, int length) {
        boolean holds(long number) {
            return number >= 0 && number < 1L << (3 * (length - 1));
        }
    }

    private final byte[] bytes;

    HeaderBlock(byte[] bytes) {
        this.bytes = bytes;
    }

    static int paddingAfter(long size) {
        return (int) (-size & (BYTES - 1));
    }

    boolean isBlank() {
        return Arrays.equals(bytes, new byte[BYTES]);
    }

    char flag() {
        return (char) Byte.toUnsignedInt(bytes[FLAG.offset]);
    }

    String path() {
        // GNU tar has another magic, and keeps other things where POSIX has the prefix.
        String prefix = text(MAGIC).equals(POSIX_MAGIC) ? text(PREFIX) : "";
        return prefix.isEmpty() ? text(NAME) : prefix + "/" + text(NAME);
    }

    String text(Field field) {
        int length = 0;
        while (length < field.length && bytes[field.offset + length] != 0) {
            length++;
        }
        return new String(bytes, field.offset, length, ISO_8859_1);
    }

    /** Reads octal digits, or GNU's big-endian binary form, which the top bit marks. */
    long number(Field field) throws IOException {
        try {
            if (bytes[field.offset] < 0) {
                byte[] binary = Arrays.copyOfRange(bytes, field.offset, field.offset + field.length);
                binary[0] = (byte) ((byte) (binary[0] << 1) >> 1);
                return new BigInteger(binary).longValueExact();
            }
            String digits = text(field).strip();
            return digits.isEmpty() ? 0 : Long.parseLong(digits, 8);
        } catch (NumberFormatException | ArithmeticException e) {
            throw new IOException("it is not a tar stream, or a header is damaged", e);
        }
    }

    void verifyChecksum() throws IOException {
        long stated = number(CHECKSUM);
        // Some old writers add the bytes up as signed.
        if (stated != sum(0xff) && stated != sum(-1)) {
            throw new IOException("it is not a tar stream, or a header is damaged");
        }
    }

    /** Stores as much of the text as fits. */
    void put(Field field, String text) {
        System.arraycopy(text.getBytes(ISO_8859_1), 0, bytes, field.offset, Math.min(text.length(), field.length));
    }

    /** Stores the number, or zero if it does not fit. */
    void put(Field field, long number) {
        String digits = Long.toOctalString(field.holds(number) ? number : 0);
        put(field, "0".repeat(field.length - 1 - digits.length()) + digits);
    }

    byte[] seal() {
        put(MAGIC, POSIX_MAGIC);
        put(VERSION, "00");
        put(CHECKSUM, sum(0xff));
        return bytes;
    }

    private long sum(int mask) {
        long sum = 0;
        for (int i = 0; i < BYTES; i++) {
            boolean inChecksum = i >= CHECKSUM.offset && i < CHECKSUM.offset + CHECKSUM.length;
            sum += inChecksum ? ' ' : bytes[i] & mask;
        }
        return sum;
    }
}
