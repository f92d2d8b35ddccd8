package dev.ramet.core.internal.link;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.ContainerFiles;
import dev.ramet.api.vm.FileEntry;
import dev.ramet.support.RawText;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads what {@code agent/files.c} prints: a file's content, or texts that each end in a zero byte. Its refusal is thrown. */
final class FileAnswer implements AutoCloseable {
    /** A path, and a letter before it. */
    private static final int MAX_TEXT_BYTES = 4096;

    private static final long MAX_LISTING_BYTES = 64 << 20;
    private static final Pattern NUMBERS = Pattern.compile("([0-9]{1,6}) ([0-9]{1,19}) (-?[0-9]{1,19}) ([0-9]{1,9})");
    private static final Pattern LEAVES_DIRECTORY = Pattern.compile("(^|/)\\.{0,2}(/|\\z)");

    private final GuestStreams guest;
    private final InputStream printed;
    private final ByteBuffer text = ByteBuffer.allocate(MAX_TEXT_BYTES);
    private long bytesRead;

    FileAnswer(GuestStreams guest) {
        this.guest = guest;
        printed = new BufferedInputStream(guest.output());
    }

    void copyTo(OutputStream content) throws IOException {
        try {
            printed.transferTo(content);
        } catch (GuestStreams.Refused e) {
            throw e.withKind();
        }
    }

    /** Empty at the end. */
    Optional<String> nextText() {
        text.clear();
        for (int next = nextByte(); next != 0; next = nextByte()) {
            if (next < 0 && text.position() == 0) {
                return Optional.empty();
            }
            if (next < 0 || !text.hasRemaining()) {
                throw Refusals.malformed();
            }
            text.put((byte) next);
        }
        return Optional.of(RawText.decode(text.flip()));
    }

    String text() {
        return nextText().orElseThrow(Refusals::malformed);
    }

    void requireEnd() {
        if (nextByte() >= 0) {
            throw Refusals.malformed();
        }
    }

    FileEntry onlyEntry(String path) {
        text();
        FileEntry entry = entry(path);
        requireEnd();
        return entry;
    }

    List<FileEntry> entriesBelow(String directory) {
        String prefix = directory.equals("/") ? "/" : directory + "/";
        List<FileEntry> entries = new ArrayList<>();
        for (Optional<String> name = nextText(); name.isPresent(); name = nextText()) {
            bytesRead += prefix.length();
            if (entries.size() == ContainerFiles.MAX_ENTRIES || bytesRead > MAX_LISTING_BYTES) {
                throw RametException.exhausted("the listing of %s is over the limit of %d entries or 64 MiB"
                        .formatted(directory, ContainerFiles.MAX_ENTRIES));
            }
            entries.add(entry(prefix + requireInside(name.get())));
        }
        entries.sort(Comparator.comparing(FileEntry::path));
        return entries;
    }

    /** A caller may well join the name to a directory of the host. */
    static String requireInside(String name) {
        if (LEAVES_DIRECTORY.matcher(name).find()) {
            throw Refusals.malformed();
        }
        return name;
    }

    @Override
    public void close() {
        guest.close();
    }

    private FileEntry entry(String path) {
        Matcher numbers = NUMBERS.matcher(text());
        if (!numbers.matches()) {
            throw Refusals.malformed();
        }
        int mode = Integer.parseInt(numbers.group(1));
        FileEntry.Type type = switch (mode >> 12) {
            case 8 -> FileEntry.Type.FILE;
            case 4 -> FileEntry.Type.DIRECTORY;
            case 10 -> FileEntry.Type.SYMLINK;
            default -> FileEntry.Type.OTHER;
        };
        String owner = text();
        String group = text();
        String target = text();
        long seconds = clamped(numbers.group(3), Instant.MIN.getEpochSecond(), Instant.MAX.getEpochSecond());
        return new FileEntry(
                path,
                type,
                clamped(numbers.group(2), 0, Long.MAX_VALUE),
                mode & 0xFFF,
                owner,
                group,
                Instant.ofEpochSecond(seconds, Integer.parseInt(numbers.group(4))),
                type == FileEntry.Type.SYMLINK ? target : null);
    }

    /** Any user can give a file a time that no calendar has, and that must not make its directory unlistable. */
    private static long clamped(String digits, long least, long most) {
        try {
            return Math.clamp(Long.parseLong(digits), least, most);
        } catch (NumberFormatException e) {
            throw Refusals.malformed();
        }
    }

    private int nextByte() {
        try {
            bytesRead++;
            return printed.read();
        } catch (GuestStreams.Refused e) {
            throw e.withKind();
        } catch (IOException e) {
            throw RametException.cannot("read from the guest", e);
        }
    }
}
