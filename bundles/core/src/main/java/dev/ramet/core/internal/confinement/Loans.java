package dev.ramet.core.internal.confinement;

import dev.ramet.support.Folders;
import dev.ramet.support.StoredFormat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The user's own files that have been opened to the VMM's group, each with what it must be given back. */
record Loans(List<Loan> loans) {
    private static final String FILE = "loans.json";
    private static final StoredFormat<Loans> FORMAT = StoredFormat.first("record of lent files", Loans.class);

    record Loan(Path file, int group, int mode, int lentTo) {}

    /** VMs that read the same file share its loan, and the last of them to end gives it back. */
    static synchronized void take(Path vmFolder, Path file, int vmmId, int permissions) throws IOException {
        Ownership now = Ownership.of(file);
        Optional<Loan> shared = now.group() == vmmId ? ofAnother(vmFolder, file) : Optional.empty();
        if (shared.isEmpty() && now.admits(vmmId, permissions)) {
            return;
        }
        Loan loan = shared.orElse(new Loan(file, now.group(), now.mode(), vmmId));
        FORMAT.write(
                vmFolder.resolve(FILE),
                new Loans(Stream.concat(in(vmFolder).stream(), Stream.of(loan)).toList()));
        now.open(file, vmmId, permissions);
    }

    static void release(Path vmFolder) throws IOException {
        if (Files.exists(vmFolder.resolve(FILE))) {
            giveBack(vmFolder);
        }
    }

    private static synchronized void giveBack(Path vmFolder) throws IOException {
        for (Loan loan : in(vmFolder)) {
            if (Files.isRegularFile(loan.file(), LinkOption.NOFOLLOW_LINKS)
                    && Ownership.of(loan.file()).group() == loan.lentTo()
                    && ofAnother(vmFolder, loan.file()).isEmpty()) {
                new Ownership(loan.group(), loan.mode()).applyTo(loan.file());
            }
        }
        Files.deleteIfExists(vmFolder.resolve(FILE));
    }

    private static Optional<Loan> ofAnother(Path vmFolder, Path file) throws IOException {
        return Folders.list(vmFolder.resolve("..").normalize()).stream()
                .filter(other -> !other.equals(vmFolder))
                .flatMap(other -> in(other).stream())
                .filter(loan -> loan.file().equals(file))
                .findFirst();
    }

    private static List<Loan> in(Path vmFolder) {
        Path file = vmFolder.resolve(FILE);
        return Files.exists(file) ? FORMAT.read(file).loans() : List.of();
    }
}
