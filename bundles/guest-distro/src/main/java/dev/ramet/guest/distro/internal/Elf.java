package dev.ramet.guest.distro.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.IntStream;

/** Reads the little that is needed from 64-bit little-endian ELF files. */
final class Elf {
    private static final byte[] MAGIC = {0x7f, 'E', 'L', 'F', 2, 1};

    private static final int E_SHOFF = 0x28;

    private static final int E_SHENTSIZE = 0x3a;
    private static final int E_SHNUM = 0x3c;
    private static final int E_SHSTRNDX = 0x3e;
    private static final int SH_OFFSET = 0x18;
    private static final int SH_SIZE = 0x20;

    private Elf() {}

    static boolean matches(byte[] file) {
        return file.length >= MAGIC.length && Arrays.equals(file, 0, MAGIC.length, MAGIC, 0, MAGIC.length);
    }

    /** A section's bytes as Latin-1 text; none if it is absent or the file is damaged. */
    static Optional<String> section(byte[] file, String name) {
        if (!matches(file)) {
            return Optional.empty();
        }
        ByteBuffer elf = ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN);
        try {
            String names = text(elf, sectionHeader(elf, elf.getChar(E_SHSTRNDX)));
            return IntStream.range(0, elf.getChar(E_SHNUM))
                    .map(index -> sectionHeader(elf, index))
                    .filter(header -> names.startsWith(name + '\0', elf.getInt(header)))
                    .mapToObj(header -> text(elf, header))
                    .findFirst();
        } catch (IndexOutOfBoundsException | ArithmeticException damaged) {
            return Optional.empty();
        }
    }

    private static int sectionHeader(ByteBuffer elf, int index) {
        return offset(elf, E_SHOFF) + index * elf.getChar(E_SHENTSIZE);
    }

    private static String text(ByteBuffer elf, int header) {
        ByteBuffer section = elf.slice(offset(elf, header + SH_OFFSET), offset(elf, header + SH_SIZE));
        return ISO_8859_1.decode(section).toString();
    }

    private static int offset(ByteBuffer elf, int field) {
        return Math.toIntExact(elf.getLong(field));
    }
}
