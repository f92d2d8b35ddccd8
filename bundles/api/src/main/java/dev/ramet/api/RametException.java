package dev.ramet.api;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A failure or refusal whose message is meant for the user: the cause and, where there is one, the way out. */
public class RametException extends RuntimeException {
    /** What a program can do about it. Each front end maps these to its own protocol, in one place. */
    public enum Kind {
        /** The request names something that does not exist. */
        NOT_FOUND,
        /** It clashes with the present state: a name is taken, or a VM is not running. */
        CONFLICT,
        /** It is wrong in itself. */
        INVALID,
        /** The caller's token, or the container's user, may not do that. */
        FORBIDDEN,
        /** It is sound, but Ramet or the chosen plug-in cannot do that. */
        UNSUPPORTED,
        /** Something that it needs is missing from this host, or is not running just now. */
        UNAVAILABLE,
        /** Memory, disk, addresses or devices have run out. */
        EXHAUSTED,
        /** It was accepted, and then went wrong. */
        FAILED
    }

    private final Kind kind;

    public RametException(Kind kind, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.kind = kind;
    }

    /** Of the kind {@link Kind#FAILED}. */
    public RametException(String message) {
        this(message, null);
    }

    /** Of the kind of its cause, if that has one. */
    public RametException(String message, @Nullable Throwable cause) {
        this(cause instanceof RametException inner ? inner.kind : Kind.FAILED, message, cause);
    }

    public Kind kind() {
        return kind;
    }

    public static RametException notFound(String message) {
        return new RametException(Kind.NOT_FOUND, message, null);
    }

    public static RametException conflict(String message) {
        return new RametException(Kind.CONFLICT, message, null);
    }

    public static RametException invalid(String message) {
        return new RametException(Kind.INVALID, message, null);
    }

    public static RametException forbidden(String message) {
        return new RametException(Kind.FORBIDDEN, message, null);
    }

    public static RametException unsupported(String message) {
        return new RametException(Kind.UNSUPPORTED, message, null);
    }

    public static RametException unavailable(String message) {
        return new RametException(Kind.UNAVAILABLE, message, null);
    }

    public static RametException exhausted(String message) {
        return new RametException(Kind.EXHAUSTED, message, null);
    }

    /** Describes an I/O failure as "cannot ACTION: REASON". */
    public static RametException cannot(String action, IOException cause) {
        String reason = switch (cause) {
            case NoSuchFileException e -> e.getFile() + " does not exist";
            case AccessDeniedException e -> "no permission for " + e.getFile();
            default -> Objects.requireNonNullElse(cause.getMessage(), cause.toString());
        };
        // The JDK reports an errno only as its text.
        boolean isFull = reason.contains("No space left on device") || reason.contains("Too many open files");
        return new RametException(isFull ? Kind.EXHAUSTED : Kind.FAILED, "cannot " + action + ": " + reason, cause);
    }

    /** The same message, of another kind. */
    public RametException as(Kind other) {
        return new RametException(other, String.valueOf(getMessage()), getCause());
    }

    /** For a blocking call that was interrupted, as when its client went away. Keeps the thread's interrupt flag. */
    public static RametException cancelled(InterruptedException cause) {
        Thread.currentThread().interrupt();
        return new RametException("cancelled", cause);
    }
}
