package dev.ramet.core.internal.envelope;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.Caller;
import dev.ramet.api.RametException;
import dev.ramet.support.HostTool;
import dev.ramet.support.RawText;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Signs and verifies with {@code ssh-keygen -Y}. Its processes end when {@code cleanUp} closes. */
record SshSignatures(Caller caller, Undo cleanUp) {
    /** A signature that the same key has made for git, or for a file, is of no use here. */
    private static final String NAMESPACE = "ramet-export";

    private static final HostTool SSH_KEYGEN = new HostTool("ssh-keygen", "openssh-client");

    /** Passes an archive on, and when it is closed adds the trailer and closes the target. */
    OutputStream signInto(OutputStream target, Path keyFile) throws IOException {
        KeyFile key = KeyFile.read(keyFile);
        if (!key.isPem() && !key.first().matches("(ssh|ecdsa|sk)-.*")) {
            throw RametException.invalid(
                    keyFile + " is no SSH key, which signing needs; \"ssh-keygen -t ed25519\" makes one");
        }
        Path given = nameFor(key);
        Path signature = Child.newFile(new byte[0], cleanUp);
        OutputStream signer = start(Redirect.PIPE, signature, "sign", "-n", NAMESPACE, "-f", given.toString())
                .input(complaint -> "ssh-keygen cannot sign with %s: %s%s"
                        .formatted(
                                keyFile,
                                complaint.replace(given.toString(), keyFile.toString()),
                                complaint.contains("passphrase") || !key.isPem()
                                        ? "; give a private key with no passphrase, or load it with ssh-add"
                                        : ""));
        return new OutputStream() {
            @Override
            public void write(int one) throws IOException {
                write(new byte[] {(byte) one}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                signer.write(bytes, offset, length);
                target.write(bytes, offset, length);
            }

            @Override
            public void close() throws IOException {
                signer.close();
                target.write(
                        Trailer.around(Files.readString(signature, ISO_8859_1)).bytes());
                target.close();
            }
        };
    }

    /** ssh-keygen looks for the private half beside a public key or a certificate, so a tidy one keeps its own name. */
    private Path nameFor(KeyFile key) throws IOException {
        Path copy = key.copy(cleanUp);
        return Files.isRegularFile(key.name())
                        && Arrays.equals(Files.readAllBytes(key.name()), Files.readAllBytes(copy))
                ? key.name()
                : copy;
    }

    /** Returns the principal by which the file lists the signer. */
    String verify(Path archive, byte[] signature, KeyFile allowedSigners) throws IOException {
        String signatureFile = Child.newFile(signature, cleanUp).toString();
        String list = allowedSigners.copy(cleanUp).toString();
        Path found = Child.newFile(new byte[0], cleanUp);
        Child search = start(Child.NO_INPUT, found, "find-principals", "-s", signatureFile, "-f", list);
        Child last = search;
        if (search.succeeds()) {
            for (String principal : linesOf(found)) {
                last = start(
                        Redirect.from(archive.toFile()),
                        Path.of("/dev/null"),
                        "verify",
                        "-n",
                        NAMESPACE,
                        "-s",
                        signatureFile,
                        "-f",
                        list,
                        "-I",
                        principal);
                if (last.succeeds()) {
                    return RawText.tame(principal);
                }
            }
        }
        // An altered file is told from a stranger's by the signature's own key.
        String key = check(archive, signature);
        throw new IOException("it is signed by the %s, which %s does not allow (%s)"
                .formatted(
                        key,
                        allowedSigners.name(),
                        last.complaint().replace(list, allowedSigners.name().toString())));
    }

    /** Shows only that the archive is as whoever signed it left it. Returns the key's type and fingerprint. */
    String check(Path archive, byte[] signature) throws IOException {
        String signatureFile = Child.newFile(signature, cleanUp).toString();
        Path verdict = Child.newFile(new byte[0], cleanUp);
        start(Redirect.from(archive.toFile()), verdict, "check-novalidate", "-n", NAMESPACE, "-s", signatureFile)
                .requireSuccess(complaint -> "it is truncated or altered: it does not match its signature");
        return RawText.tame(String.join(" ", linesOf(verdict)).replaceFirst("^.* signature with ", ""));
    }

    private static List<String> linesOf(Path output) throws IOException {
        return new String(Files.readAllBytes(output), UTF_8).lines().toList();
    }

    private Child start(Redirect input, Path output, String... arguments) throws IOException {
        return Child.start(
                SSH_KEYGEN,
                Stream.concat(Stream.of("-Y"), Stream.of(arguments)).toList(),
                input,
                output,
                caller,
                cleanUp);
    }
}
