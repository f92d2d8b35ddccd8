package dev.ramet.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.SimpleFormatter;

/** Writes each log record as a line of JSON to {@code daemon.log}, of which it keeps a few of bounded size. */
final class LogFile extends Handler {
    private static final long PART_BYTES = 8 << 20;
    private static final int OLDER_PARTS = 3;
    private static final int MAX_TEXT = 32 * 1024;

    private final Path file;
    private final boolean echo;

    /** A daemon in the background has the file as its standard error, and any other writes to both. */
    LogFile(Path file) {
        this.file = file;
        echo = !isStandardError(file);
    }

    @Override
    public synchronized void publish(LogRecord entry) {
        String line = describe(entry);
        if (echo) {
            System.err.print(line);
        }
        try {
            if (file.toFile().length() >= PART_BYTES) {
                rotate();
            }
            // A stream, since an interrupt would close a channel.
            try (OutputStream out = new FileOutputStream(file.toFile(), true)) {
                out.write(line.getBytes(UTF_8));
            }
        } catch (IOException e) {
            // There is nowhere left to say so.
        }
    }

    @Override
    public void flush() {}

    @Override
    public void close() {}

    private void rotate() throws IOException {
        for (int number = OLDER_PARTS - 1; number >= 0; number--) {
            if (Files.exists(part(number))) {
                Files.move(part(number), part(number + 1), StandardCopyOption.ATOMIC_MOVE);
            }
        }
    }

    private Path part(int number) {
        return number == 0 ? file : file.resolveSibling(file.getFileName() + "." + number);
    }

    private static String describe(LogRecord entry) {
        StringBuilder line = new StringBuilder("{\"time\":\"" + entry.getInstant() + "\"");
        add(line, "level", entry.getLevel().getName());
        add(line, "logger", String.valueOf(entry.getLoggerName()));
        add(line, "message", String.valueOf(new SimpleFormatter().formatMessage(entry)));
        if (entry.getThrown() != null) {
            StringWriter trace = new StringWriter();
            entry.getThrown().printStackTrace(new PrintWriter(trace));
            add(line, "exception", trace.toString());
        }
        return line.append("}\n").toString();
    }

    /** The launcher runs before any bundle, and so has no JSON library. */
    private static void add(StringBuilder line, String key, String text) {
        line.append(",\"").append(key).append("\":\"");
        text.chars().limit(MAX_TEXT).forEach(letter -> {
            if (letter == '"' || letter == '\\') {
                line.append('\\').append((char) letter);
            } else if (letter == '\n') {
                line.append("\\n");
            } else if (Character.isISOControl(letter)) {
                line.append("\\u%04x".formatted(letter));
            } else {
                line.append((char) letter);
            }
        });
        line.append('"');
    }

    private static boolean isStandardError(Path file) {
        try {
            return Files.isSameFile(file, Path.of("/proc/self/fd/2"));
        } catch (IOException e) {
            return false;
        }
    }
}
