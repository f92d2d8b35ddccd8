package dev.ramet.core.internal.scrub;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What {@code native/tools/guest-scrub.c} has printed of a guest's kernel: lines of its files under /proc and /sys. */
public record KernelReport(String text) {
    /** Those that it is asked for. */
    public static final List<String> SYMBOLS = List.of(
            "__start_BTF",
            "__per_cpu_offset",
            "nr_cpu_ids",
            "page_offset_base",
            "vmemmap_base",
            "node_data",
            "init_task",
            "_etext",
            "pipe_release",
            "anon_pipe_buf_release",
            "tty_release",
            "n_tty_close");

    private static final Pattern MEMORY = Pattern.compile("(?m)^(\\p{XDigit}{1,13})-(\\p{XDigit}{1,13}) : System RAM$");
    private static final int MAX_RANGES = 16;

    /** Physical addresses, without the last. */
    record Range(long start, long end) {}

    /** Whether it was told to zero memory as it frees it. */
    boolean zeroesWhatItFrees() {
        return find("(?m)^cmdline:.* init_on_free=(\\S+)").filter("1"::equals).isPresent();
    }

    boolean hasTypes() {
        return find("(?m)^(has BTF)$").isPresent();
    }

    /** Whether its symbols include variables. Debian's kernel for arm64 names only functions. */
    boolean namesVariables() {
        return text.contains(" __start_BTF\n");
    }

    long symbol(String name) throws IOException {
        return address("(?m)^(\\p{XDigit}{16}) \\w " + name + "$", "symbol " + name);
    }

    /** The physical address of the note that it keeps for the readers of crash dumps. */
    long vmcoreinfo() throws IOException {
        return address("(?m)^vmcoreinfo:(?:0x)?(\\p{XDigit}{1,16}) ", "vmcoreinfo");
    }

    List<Range> memory() {
        return MEMORY.matcher(text)
                .results()
                .limit(MAX_RANGES)
                .map(range -> new Range(Long.parseLong(range.group(1), 16), Long.parseLong(range.group(2), 16) + 1))
                .toList();
    }

    private long address(String pattern, String what) throws IOException {
        return Long.parseUnsignedLong(find(pattern).orElseThrow(() -> new IOException("it has no " + what)), 16);
    }

    private Optional<String> find(String pattern) {
        return Optional.of(Pattern.compile(pattern).matcher(text))
                .filter(Matcher::find)
                .map(found -> found.group(1));
    }
}
