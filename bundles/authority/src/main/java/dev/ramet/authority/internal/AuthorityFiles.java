package dev.ramet.authority.internal;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.ramet.api.RametException;
import dev.ramet.support.Digests;
import dev.ramet.support.Folders;
import dev.ramet.support.StoredFormat;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.function.Supplier;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.crypto.util.PrivateKeyFactory;

/** A file for each authority, which is never changed: snapshots go on trusting what it holds. */
record AuthorityFiles(Path folder) {
    private static final StoredFormat<Stored> FORMAT =
            new StoredFormat<>("certificate authority", Stored.class, true, List.of());

    /** The JVM refuses a second thread the lock on a file, where a second process would wait. */
    private static final Object MAKING = new Object();

    /** The key, in PKCS 8, and the certificates are in Base64. */
    record Stored(String host, String key, List<String> chain) {}

    Credential readOrMake(Scope scope, Supplier<Credential> maker) {
        // A host can be longer than a file's name.
        Path file = folder.resolve(Digests.hex(Digests.of(scope.host().getBytes(US_ASCII))) + ".json");
        try {
            if (!Files.exists(file)) {
                make(file, scope, maker);
            }
            Stored stored = FORMAT.read(file);
            List<X509CertificateHolder> chain = new ArrayList<>();
            for (String certificate : stored.chain()) {
                chain.add(new X509CertificateHolder(Base64.getDecoder().decode(certificate)));
            }
            return new Credential(
                    PrivateKeyFactory.createKey(Base64.getDecoder().decode(stored.key())), List.copyOf(chain));
        } catch (IOException e) {
            throw RametException.cannot("keep the authority for " + scope.host() + " in " + file, e);
        }
    }

    private void make(Path file, Scope scope, Supplier<Credential> maker) throws IOException {
        Files.createDirectories(
                folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        synchronized (MAKING) {
            try (FileChannel lock =
                    FileChannel.open(folder.resolve(".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
                var _ = lock.lock();
                if (!Files.exists(file)) {
                    Path draft = folder.resolve("draft");
                    FORMAT.writeVolatile(draft, encode(scope, maker.get()));
                    Files.setPosixFilePermissions(draft, PosixFilePermissions.fromString("rw-------"));
                    Folders.publish(draft, file);
                    Folders.sync(folder.resolve(".."));
                }
            }
        }
    }

    private static Stored encode(Scope scope, Credential authority) throws IOException {
        List<String> chain = new ArrayList<>();
        for (X509CertificateHolder certificate : authority.chain()) {
            chain.add(Base64.getEncoder().encodeToString(certificate.getEncoded()));
        }
        return new Stored(scope.host(), Base64.getEncoder().encodeToString(authority.encodedKey()), chain);
    }
}
