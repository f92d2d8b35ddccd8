package dev.ramet.support;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads the program headers of a 64-bit little-endian executable. */
public final class Executables {
    private static final int MAGIC = 0x464c457f;
    private static final int TABLE_OFFSET_AT = 32;
    private static final int ENTRY_SIZE_AT = 54;
    private static final int ENTRY_COUNT_AT = 56;
    private static final int HEADER_BYTES = 64;
    private static final int INTERPRETER = 3;

    private Executables() {}

    /** Whether it is an executable that asks for no dynamic loader. */
    public static boolean isStatic(Path program) {
        try (InputStream in = Files.newInputStream(program)) {
            ByteBuffer start = ByteBuffer.wrap(in.readNBytes(4096)).order(ByteOrder.LITTLE_ENDIAN);
            if (start.limit() < HEADER_BYTES || start.getInt(0) != MAGIC) {
                return false;
            }
            for (int i = 0; i < start.getChar(ENTRY_COUNT_AT); i++) {
                long entry = start.getLong(TABLE_OFFSET_AT) + (long) i * start.getChar(ENTRY_SIZE_AT);
                if (entry < 0 || entry > start.limit() - Integer.BYTES || start.getInt((int) entry) == INTERPRETER) {
                    return false;
                }
            }
            return true;
        } catch (IOException e) {
            return false;
        }
    }
}
