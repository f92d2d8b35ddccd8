package dev.ramet.core.internal.link;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.FileWatch;
import java.util.Optional;

/** The changes that {@code agent/files_watch.c} prints. */
final class GuestWatch implements FileWatch {
    private final FileAnswer answer;
    private volatile boolean closed;

    GuestWatch(FileAnswer answer) {
        this.answer = answer;
    }

    @Override
    public Optional<Event> next() {
        try {
            return closed ? Optional.empty() : answer.nextText().map(GuestWatch::parse);
        } catch (RametException e) {
            if (closed) {
                return Optional.empty();
            }
            throw e;
        }
    }

    @Override
    public void close() {
        closed = true;
        answer.close();
    }

    private static Event parse(String text) {
        Kind kind = switch (text.isEmpty() ? ' ' : text.charAt(0)) {
            case 'C' -> Kind.CREATE;
            case 'W' -> Kind.WRITE;
            case 'D' -> Kind.REMOVE;
            case 'R' -> Kind.RENAME;
            case 'A' -> Kind.CHMOD;
            default -> throw Refusals.malformed();
        };
        return new Event(kind, FileAnswer.requireInside(text.substring(1)));
    }
}
