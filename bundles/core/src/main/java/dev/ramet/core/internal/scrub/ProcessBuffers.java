package dev.ramet.core.internal.scrub;

import static dev.ramet.core.internal.scrub.KernelMemory.PAGE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The buffers that a kernel keeps for living processes, and uses again: they hold what went through them last. */
final class ProcessBuffers {
    private final KernelMemory kernel;
    private final KernelTypes types;
    private final KernelReport report;
    private final Set<Long> seen = new HashSet<>(Set.of(0L));

    private final Map<String, Long> functions = new HashMap<>();

    ProcessBuffers(KernelMemory kernel) {
        this.kernel = kernel;
        types = kernel.types;
        report = kernel.report;
    }

    void zeroUsedParts() throws IOException {
        for (long thread : threads()) {
            scrubSendBuffer(thread + types.offset("task_struct", "task_frag"));
            long files = kernel.word(thread, "task_struct", "files");
            if (seen.add(files)) {
                scrubFiles(kernel.word(files, "files_struct", "fdt"));
            }
        }
    }

    private List<Long> threads() throws IOException {
        List<Long> threads = new ArrayList<>();
        long processes = firstTask() + types.offset("task_struct", "tasks");
        for (long process : kernel.list(processes, "task_struct", "tasks")) {
            long signals = kernel.word(process, "task_struct", "signal");
            KernelMemory.require(seen.add(signals));
            threads.addAll(
                    kernel.list(signals + types.offset("signal_struct", "thread_head"), "task_struct", "thread_node"));
        }
        return threads;
    }

    private long firstTask() throws IOException {
        if (report.namesVariables()) {
            return report.symbol("init_task");
        }
        long task = kernel.findAfterText("swapper/0\0".getBytes(ISO_8859_1)) - types.offset("task_struct", "comm");
        KernelMemory.require(kernel.word(task, "task_struct", "group_leader") == task);
        return task;
    }

    /** A table of operations is told by one of its functions, since those have symbols in every kernel. */
    private boolean has(long operations, String struct, String member, String function) throws IOException {
        if (!functions.containsKey(function)) {
            functions.put(function, report.symbol(function));
        }
        return operations != 0 && functions.get(function).equals(kernel.word(operations, struct, member));
    }

    /** What a thread sends over TCP goes through a page of its own, which each packet that is still on its way holds too. */
    private void scrubSendBuffer(long fragment) throws IOException {
        long page = kernel.word(fragment, "page_frag", "page");
        if (page != 0 && hasOneUser(page)) {
            kernel.zero(kernel.contentOf(page), kernel.integer(fragment, "page_frag", "size"));
        }
    }

    private void scrubFiles(long table) throws IOException {
        long files = kernel.word(table, "fdtable", "fd");
        for (int number = kernel.integer(table, "fdtable", "max_fds") - 1; number >= 0; number--) {
            long file = kernel.word(files + (long) number * Long.BYTES);
            long operations = file == 0 ? 0 : kernel.word(file, "file", "f_op");
            if (has(operations, "file_operations", "release", "pipe_release")) {
                scrubPipe(kernel.word(file, "file", "private_data"));
            } else if (has(operations, "file_operations", "release", "tty_release")) {
                scrubTerminal(kernel.word(kernel.word(file, "file", "private_data"), "tty_file_private", "tty"));
            }
        }
    }

    private void scrubPipe(long pipe) throws IOException {
        if (!seen.add(pipe)) {
            return;
        }
        for (int index = 0; index < types.length("pipe_inode_info", "tmp_page"); index++) {
            long spare = kernel.word(pipe + (long) index * Long.BYTES, "pipe_inode_info", "tmp_page");
            if (spare != 0) {
                kernel.zero(kernel.contentOf(spare), PAGE);
            }
        }
        int mask = kernel.integer(pipe, "pipe_inode_info", "ring_size") - 1;
        int head = kernel.integer(pipe, "pipe_inode_info", "head");
        for (int slot = kernel.integer(pipe, "pipe_inode_info", "tail"); slot != head; slot++) {
            long buffer =
                    kernel.word(pipe, "pipe_inode_info", "bufs") + (long) (slot & mask) * types.size("pipe_buffer");
            long page = kernel.word(buffer, "pipe_buffer", "page");
            if (has(
                            kernel.word(buffer, "pipe_buffer", "ops"),
                            "pipe_buf_operations",
                            "release",
                            "anon_pipe_buf_release")
                    && hasOneUser(page)) {
                long unread = kernel.integer(buffer, "pipe_buffer", "offset");
                zeroRing(kernel.contentOf(page), PAGE, unread, unread + kernel.integer(buffer, "pipe_buffer", "len"));
            }
        }
    }

    private void scrubTerminal(long terminal) throws IOException {
        if (!seen.add(terminal)) {
            return;
        }
        long discipline = kernel.word(terminal, "tty_struct", "ldisc");
        if (discipline == 0
                || !has(kernel.word(discipline, "tty_ldisc", "ops"), "tty_ldisc_ops", "close", "n_tty_close")) {
            return;
        }
        long data = kernel.word(terminal, "tty_struct", "disc_data");
        for (String ring : List.of("read", "echo")) {
            zeroRing(
                    data + types.offset("n_tty_data", ring + "_buf"),
                    types.length("n_tty_data", ring + "_buf"),
                    kernel.word(data, "n_tty_data", ring + "_tail"),
                    kernel.word(data, "n_tty_data", ring + "_head"));
        }
        long written = kernel.word(terminal, "tty_struct", "write_buf");
        // A writer holds the lock for as long as it uses the buffer.
        if (written != 0 && kernel.word(terminal, "tty_struct", "atomic_write_lock") == 0) {
            kernel.zero(written, kernel.integer(terminal, "tty_struct", "write_cnt"));
        }
    }

    /** Spares the unread bytes, from the tail up to the head. Both count on past the ring's end. */
    private void zeroRing(long ring, int bytes, long tail, long head) throws IOException {
        long stale = Math.clamp(bytes - (head - tail), 0, bytes);
        long start = Long.remainderUnsigned(head, bytes);
        long beforeWrap = Math.min(stale, bytes - start);
        kernel.zero(ring + start, beforeWrap);
        kernel.zero(ring, stale - beforeWrap);
    }

    private boolean hasOneUser(long page) throws IOException {
        return kernel.integer(page, "page", "_refcount") == 1;
    }
}
