package dev.ramet.core.internal.envelope;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ramet.api.Caller;
import dev.ramet.api.RametException;
import dev.ramet.support.HostTool;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Encrypts and decrypts with the program {@code age}. Its processes end when {@code cleanUp} closes. */
record Age(Caller caller, Undo cleanUp) {
    private static final HostTool AGE = new HostTool("age", "age");
    private static final String BINARY = "age-encryption.org/";
    private static final String ARMORED = "-----BEGIN AGE ENCRYPTED FILE-----";

    static boolean isEncrypted(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            return beginsAsEncrypted(new String(in.readNBytes(ARMORED.length()), ISO_8859_1));
        }
    }

    private static boolean beginsAsEncrypted(String start) {
        return start.startsWith(BINARY) || start.startsWith(ARMORED);
    }

    /** The file is whole once the stream is closed. */
    OutputStream encryptInto(Path file, List<String> recipients) throws IOException {
        List<String> arguments = new ArrayList<>(List.of("--encrypt"));
        recipients.forEach(recipient -> arguments.add("--recipient=" + recipient));
        return Child.start(AGE, arguments, Redirect.PIPE, file, caller, cleanUp)
                .input(complaint ->
                        (complaint.contains("recipient") ? "age refuses a recipient: " : "age failed: ") + complaint);
    }

    /** On failure the target may hold a beginning, which must not be used. */
    void decrypt(Path file, List<Path> identities, Path target) throws IOException {
        if (identities.isEmpty()) {
            throw new IOException("it is encrypted; give --identity FILE");
        }
        List<String> arguments = new ArrayList<>(List.of("--decrypt"));
        Map<Path, Path> originals = new LinkedHashMap<>();
        for (Path name : identities) {
            KeyFile identity = readIdentity(caller.directory().resolve(name));
            Path copy = identity.copy(cleanUp);
            originals.put(copy, identity.name());
            arguments.add("--identity=" + copy);
        }
        Child.start(AGE, arguments, Redirect.from(file.toFile()), target, caller, cleanUp)
                .requireSuccess(complaint -> explain(complaint, originals));
    }

    private static KeyFile readIdentity(Path file) {
        KeyFile identity = KeyFile.read(file);
        String first = identity.first();
        if (beginsAsEncrypted(first)) {
            throw RametException.invalid(file + " is itself encrypted; give --identity <(age -d FILE)");
        }
        if (!identity.isPem() && !first.startsWith("AGE-")) {
            throw RametException.invalid(
                    file + " is no identity; give the private key, as age-keygen or ssh-keygen wrote it");
        }
        return identity;
    }

    private static String explain(String complaint, Map<Path, Path> originals) {
        if (complaint.contains("no identity matched")) {
            return "it is not encrypted to any of the given identities, or its header is altered";
        }
        if (complaint.contains("passphrase")) {
            return "it, or the identity, needs a passphrase, for which Ramet cannot ask; decrypt it with age first";
        }
        for (Map.Entry<Path, Path> identity : originals.entrySet()) {
            String quoted = "\"" + identity.getKey() + "\"";
            if (complaint.contains(quoted)) {
                return "age refuses an identity: " + complaint.replace(quoted, "\"" + identity.getValue() + "\"");
            }
        }
        return complaint.contains("No space left") || complaint.contains("no space left")
                ? "No space left on device"
                : "it is truncated or altered, or age cannot open it: " + complaint;
    }
}
