package dev.ramet.core.internal.envelope;

import dev.ramet.api.Caller;
import dev.ramet.api.Home;
import dev.ramet.api.client.SettingsFiles;
import dev.ramet.api.snapshot.ExportOptions;
import dev.ramet.api.snapshot.ImportOptions;
import dev.ramet.support.Folders;
import dev.ramet.support.Undo;
import dev.ramet.support.service.Envelopes;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Modified;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.metatype.annotations.Designate;

/** An archive is signed first and then encrypted, so that the result is an ordinary age file. */
@Component(configurationPid = "ramet.import")
@Designate(ocd = ImportSettings.class)
public final class EnvelopeService implements Envelopes {
    /** As much as age encrypts at once. */
    private static final int BUFFER_BYTES = 64 << 10;

    private final Home home;
    private final SettingsFiles files;
    private volatile ImportSettings settings;

    @Activate
    public EnvelopeService(@Reference Home home, @Reference SettingsFiles files, ImportSettings settings) {
        this.home = home;
        this.files = files;
        this.settings = settings;
    }

    @Modified
    void configure(ImportSettings changed) {
        settings = changed;
    }

    @Override
    public void write(Path file, ExportOptions options, Caller caller, Content content) throws IOException {
        List<String> recipients = Recipients.of(options, caller);
        try (Undo cleanUp = new Undo()) {
            Path draft = Folders.draftOf(file, cleanUp);
            OutputStream out;
            if (recipients.isEmpty()) {
                out = Files.newOutputStream(draft);
                cleanUp.add(out);
            } else {
                out = new Age(caller, cleanUp).encryptInto(draft, recipients);
            }
            if (options.signingKey() != null) {
                out = new SshSignatures(caller, cleanUp)
                        .signInto(out, caller.directory().resolve(options.signingKey()));
            }
            // Content that fails closes its stream too, and must not get a signature by that.
            OutputStream buffered = new BufferedOutputStream(out, BUFFER_BYTES) {
                @Override
                public void close() throws IOException {
                    flush();
                }
            };
            content.writeTo(buffered);
            buffered.flush();
            out.close();
            Folders.publish(draft, file);
        }
    }

    @Override
    public Path open(Path file, Path scratch, ImportOptions options, Caller caller) throws IOException {
        List<KeyFile> demands = demands(options, caller);
        if (!Files.readAttributes(file, BasicFileAttributes.class).isRegularFile()) {
            throw new IOException(file + " is not a plain file");
        }
        Path archive = scratch.resolve("opened");
        try (Undo cleanUp = new Undo()) {
            if (Age.isEncrypted(file)) {
                requireRoom(file, scratch);
                new Age(caller, cleanUp).decrypt(file, options.identities(), archive);
            } else {
                if (!options.identities().isEmpty()) {
                    caller.progress().notice("It is not encrypted, so no identity is needed");
                }
                if (Trailer.of(file).isEmpty()) {
                    requireNoDemand(demands);
                    return file;
                }
                requireRoom(file, scratch);
                // Neither a link nor a descriptor would keep the file's owner from changing it after the check.
                try (InputStream in = Files.newInputStream(file)) {
                    Files.copy(in, archive);
                }
            }
            checkSignature(archive, demands, new SshSignatures(caller, cleanUp), caller);
            return archive;
        }
    }

    @Override
    public boolean demandsSigner(ImportOptions options) {
        return options.allowedSigners() != null || !settings.allowed_signers().isEmpty();
    }

    /** Each must list the signer, so a caller can narrow what the host allows, and never widen it. */
    private List<KeyFile> demands(ImportOptions options, Caller caller) throws IOException {
        List<String> faults = files.refresh();
        if (!faults.isEmpty()) {
            throw new IOException("settings that are not in force may be meant to demand a signer, so mend them first: "
                    + faults.getFirst());
        }
        return Stream.concat(
                        Stream.of(settings.allowed_signers())
                                .filter(name -> !name.isEmpty())
                                .map(home.state()::resolve),
                        Stream.ofNullable(options.allowedSigners()).map(caller.directory()::resolve))
                .map(KeyFile::read)
                .toList();
    }

    private static void checkSignature(Path archive, List<KeyFile> demands, SshSignatures signatures, Caller caller)
            throws IOException {
        Optional<Trailer> trailer = Trailer.of(archive);
        if (trailer.isEmpty()) {
            requireNoDemand(demands);
            return;
        }
        byte[] signature = trailer.get().signature();
        Trailer.cutOff(archive);
        String signer = demands.isEmpty()
                ? "the " + signatures.check(archive, signature) + "; give --allowed-signers to check whose that is"
                : "";
        for (KeyFile allowedSigners : demands) {
            signer = signatures.verify(archive, signature, allowedSigners);
        }
        caller.progress().notice("Signed by " + signer);
    }

    private static void requireNoDemand(List<KeyFile> demands) throws IOException {
        if (!demands.isEmpty()) {
            throw new IOException("it is not signed, and only the signers in %s are allowed; export it with --sign-key"
                    .formatted(demands.getFirst().name()));
        }
    }

    private static void requireRoom(Path file, Path scratch) throws IOException {
        long needed = Files.size(file);
        long room = Files.getFileStore(scratch).getUsableSpace();
        if (needed > room) {
            throw new IOException(
                    "opening it needs %d MiB, and the home has %d MiB free".formatted(needed >> 20, room >> 20));
        }
    }
}
