package dev.ramet.mcp.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.vm.ContainerFiles;
import dev.ramet.api.vm.FileEntry;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.Base64;
import java.util.List;

/** As much of a file, or of a listing, as one reply holds. */
final class FilePage extends OutputStream {
    private static final int MAX_BYTES = 64 << 10;

    private final ByteBuffer kept = ByteBuffer.allocate(MAX_BYTES);
    private long toSkip;
    private boolean hasMore;

    private FilePage(long offset) {
        toSkip = offset;
    }

    static String read(ContainerFiles files, String path, long offset) throws IOException {
        FilePage page = new FilePage(offset);
        try {
            files.read(path, page);
        } catch (IOException e) {
            if (!page.hasMore) {
                throw e;
            }
        }
        ByteBuffer bytes = page.kept.flip();
        CharBuffer chars = CharBuffer.allocate(MAX_BYTES);
        // A character that the end of the page cuts in two is left for the next.
        boolean isText = !UTF_8.newDecoder().decode(bytes, chars, !page.hasMore).isError();
        long next = offset + (isText ? bytes.position() : bytes.limit());
        return (isText
                        ? chars.flip()
                        : "[not UTF-8, so in base64]\n"
                                + UTF_8.decode(Base64.getEncoder().encode(bytes.rewind())))
                + (page.hasMore ? "\n[there is more; read on with offset " + next + "]" : "");
    }

    static String list(List<FileEntry> entries) {
        StringBuilder text = new StringBuilder();
        int shown = 0;
        for (FileEntry entry : entries) {
            String line = entry.path()
                    + switch (entry.type()) {
                        case FILE -> " (" + entry.size() + " bytes)";
                        case DIRECTORY -> "/";
                        case SYMLINK -> " -> " + entry.target();
                        case OTHER -> " (special)";
                    };
            if (text.length() + line.length() > MAX_BYTES) {
                return text + "[%d more; list a smaller directory, or run find]".formatted(entries.size() - shown);
            }
            text.append(line).append('\n');
            shown++;
        }
        return entries.isEmpty() ? "[empty]" : text.toString();
    }

    @Override
    public void write(int one) throws IOException {
        write(new byte[] {(byte) one}, 0, 1);
    }

    /** Fails once the page is full, which stops the guest from sending the rest. */
    @Override
    public void write(byte[] bytes, int start, int length) throws IOException {
        int skipped = (int) Math.min(toSkip, length);
        toSkip -= skipped;
        int fitting = Math.min(length - skipped, kept.remaining());
        kept.put(bytes, start + skipped, fitting);
        if (skipped + fitting < length) {
            hasMore = true;
            throw new IOException("the page is full");
        }
    }
}
