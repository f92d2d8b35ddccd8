package dev.ramet.core.internal.link;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.KeptCommand;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.TerminalSize;
import dev.ramet.support.RawText;
import dev.ramet.support.Struct;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** What an agent holds, unread, about a kept command. Snapshots carry it to later releases, so it has a version. */
final class KeptNote {
    private static final int VERSION = 1;
    private static final int MAX_BYTES = 256 * 1024;
    private static final int MAX_TEXTS = 2048;

    private static final int TERMINAL = 1;
    private static final int INPUT = 2;
    private static final int PRIVILEGED = 4;

    private KeptNote() {}

    static Struct write(ProcessSpec process, String tag) {
        TerminalSize size = Objects.requireNonNullElse(process.terminal(), new TerminalSize(0, 0));
        Struct note = new Struct()
                .u8(VERSION)
                .u8((process.terminal() != null ? TERMINAL : 0)
                        | (process.input() ? INPUT : 0)
                        | (process.privileged() ? PRIVILEGED : 0))
                .u32(size.rows())
                .u32(size.columns())
                .texts(process.arguments())
                .texts(process.environment())
                .text(process.workingDirectory())
                .text(process.user())
                .text(tag);
        if (note.size() > MAX_BYTES
                || Math.max(process.arguments().size(), process.environment().size()) > MAX_TEXTS) {
            throw RametException.invalid(
                    "a kept command has at most %d arguments and as many variables, of 256 KiB in all"
                            .formatted(MAX_TEXTS));
        }
        return note;
    }

    static KeptCommand read(int pid, ByteBuffer note) {
        try {
            if (note.remaining() > MAX_BYTES) {
                throw Refusals.malformed();
            }
            if (note.get() != VERSION) {
                throw RametException.unsupported("a newer Ramet started the command " + pid + "; upgrade this one");
            }
            int flags = note.get();
            TerminalSize size = new TerminalSize(note.getInt(), note.getInt());
            ProcessSpec process = new ProcessSpec(
                    texts(note),
                    texts(note),
                    RawText.readTerminated(note),
                    RawText.readTerminated(note),
                    (flags & TERMINAL) != 0 ? size : null,
                    (flags & INPUT) != 0,
                    (flags & PRIVILEGED) != 0);
            return new KeptCommand(pid, process, RawText.readTerminated(note));
        } catch (BufferUnderflowException e) {
            throw Refusals.malformed();
        }
    }

    private static List<String> texts(ByteBuffer note) {
        int count = note.getInt();
        if (count < 0 || count > MAX_TEXTS) {
            throw Refusals.malformed();
        }
        return Stream.generate(() -> RawText.readTerminated(note)).limit(count).toList();
    }
}
