package dev.ramet.core.internal.confinement;

import dev.ramet.support.StoredFormat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The user's own files that have been opened to the VMM's group, each with what it must be given back. */
record Loans(List<Loan> loans) {
    private static final String FILE = "loans.json";
    private static final StoredFormat<Loans> FORMAT = new StoredFormat<>("record of lent files", Loans.class, 1);

    record Loan(Path file, int group, int mode, int lentTo) {}

    /** Called before the file is changed. */
    static void add(Path vmFolder, Loan loan) {
        FORMAT.write(
                vmFolder.resolve(FILE),
                new Loans(Stream.concat(in(vmFolder).stream(), Stream.of(loan)).toList()));
    }

    static void release(Path vmFolder) throws IOException {
        for (Loan loan : in(vmFolder)) {
            if (Files.isRegularFile(loan.file(), LinkOption.NOFOLLOW_LINKS)
                    && Files.getAttribute(loan.file(), "unix:gid").equals(loan.lentTo())) {
                Files.setAttribute(loan.file(), "unix:mode", loan.mode());
                Files.setAttribute(loan.file(), "unix:gid", loan.group());
            }
        }
        Files.deleteIfExists(vmFolder.resolve(FILE));
    }

    private static List<Loan> in(Path vmFolder) {
        Path file = vmFolder.resolve(FILE);
        return Files.exists(file) ? FORMAT.read(file).loans() : List.of();
    }
}
