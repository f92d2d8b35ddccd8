package dev.ramet.core.internal.envelope;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.api.Caller;
import dev.ramet.api.Home;
import dev.ramet.api.Progress;
import dev.ramet.api.snapshot.ExportOptions;
import dev.ramet.api.snapshot.ImportOptions;
import dev.ramet.support.Folders;
import dev.ramet.support.HostTool;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

/** With the real age and ssh-keygen. */
class EnvelopeServiceTest {
    /** Over two of age's chunks. */
    private static final byte[] ARCHIVE = new byte[150_000];

    private static final ExportOptions SIGNED = new ExportOptions(List.of(), List.of(), Path.of("ada"));
    private static final ExportOptions BOTH =
            new ExportOptions(List.of(), List.of(Path.of("recipients")), Path.of("ada"));
    private static final ImportOptions WITH_KEY = new ImportOptions(List.of(Path.of("key")), null);

    @TempDir
    static Path folder;

    private final Caller caller = new Caller(folder, Map.of(), Progress.SILENT);
    private final EnvelopeService envelopes =
            new EnvelopeService(answering(Home.class, folder), List::of, demanding(""));

    @BeforeAll
    static void makeKeys() {
        new Random(1).nextBytes(ARCHIVE);
        shell("""
                age-keygen -o key; age-keygen -y key > recipients; age-keygen -o other
                for name in ada eve; do ssh-keygen -qt ed25519 -N '' -f $name; echo $name@example.com $(cat $name.pub) > only-$name; done
                """);
    }

    @Test
    void theRealToolsOpenAndVerifyIt() throws IOException {
        write(BOTH);
        shell("""
                age -d -i key file > signed; head -c -16384 signed > archive; tail -c 16384 signed > signature
                ssh-keygen -Y verify -n ramet-export -f only-ada -I ada@example.com -s signature < archive
                age -a -R ada.pub signed > armored
                """);
        assertArrayEquals(ARCHIVE, Files.readAllBytes(folder.resolve("archive")));
        assertOpens("armored", new ImportOptions(List.of(Path.of("other"), Path.of("ada")), Path.of("only-ada")));
    }

    @Test
    void anAlteredOrMissingByteIsRefused() throws IOException {
        for (ExportOptions options : List.of(SIGNED, BOTH)) {
            byte[] whole = Files.readAllBytes(write(options));
            int trailer = whole.length - Trailer.BYTES;
            for (int at : new int[] {
                30,
                70,
                140,
                175,
                70_000,
                trailer - 1,
                trailer,
                trailer + 29,
                trailer + 43,
                trailer + 100,
                trailer + 200,
                trailer + 280,
                trailer + 9000,
                whole.length - 5,
                whole.length - 2,
                whole.length - 1
            }) {
                byte[] altered = whole.clone();
                altered[at] = (byte) (altered[at] == '\n' ? ' ' : altered[at] ^ 1);
                Files.write(folder.resolve("bad"), altered);
                assertRefused("altered", () -> open("bad", WITH_KEY));
            }
            for (int length : new int[] {whole.length - 1, whole.length + 1}) {
                Files.write(folder.resolve("bad"), Arrays.copyOf(whole, length));
                assertRefused("altered", () -> open("bad", WITH_KEY));
            }
        }
    }

    @Test
    void aWrongKeyIsRefused() throws IOException {
        write(BOTH);
        assertRefused("give --identity", () -> open("file", ImportOptions.NONE));
        assertRefused("not encrypted to any", () -> open("file", new ImportOptions(List.of(Path.of("other")), null)));
        assertRefused("is no identity", () -> open("file", new ImportOptions(List.of(Path.of("recipients")), null)));
    }

    @Test
    void aCallerCanNarrowWhomTheHostAllowsButNotWidenIt() throws IOException {
        write(SIGNED);
        envelopes.configure(demanding("only-ada"));
        assertOpens("file", ImportOptions.NONE);
        assertRefused("only-eve does not allow", () -> open("file", new ImportOptions(List.of(), Path.of("only-eve"))));
        envelopes.configure(demanding("only-eve"));
        assertRefused("only-eve does not allow", () -> open("file", new ImportOptions(List.of(), Path.of("only-ada"))));
        shell("""
                : > empty; echo ada 'namespaces="git"' $(cat ada.pub) > for-git; echo ada 'valid-before="20200101"' $(cat ada.pub) > expired
                """);
        for (String list : List.of("empty", "for-git", "expired", "absent")) {
            envelopes.configure(demanding(list));
            assertRefused(list + " does not", () -> open("file", ImportOptions.NONE));
        }
        envelopes.configure(demanding("only-ada"));
        for (ExportOptions unsigned :
                List.of(ExportOptions.PLAIN, new ExportOptions(List.of(), BOTH.recipientFiles(), null))) {
            write(unsigned);
            assertRefused("it is not signed", () -> open("file", WITH_KEY));
        }
    }

    @Test
    void whatWasCheckedDoesNotChangeWithItsSource() throws IOException {
        Path file = write(SIGNED);
        Path opened = open("file", new ImportOptions(List.of(), Path.of("only-ada")));
        Files.write(file, new byte[ARCHIVE.length]);
        assertArrayEquals(ARCHIVE, Files.readAllBytes(opened));
    }

    @Test
    void aSignatureOfALaterFormatIsNamed() throws IOException {
        Path file = write(SIGNED);
        Files.writeString(
                file, Files.readString(file, ISO_8859_1).replace("RAMETSIGNED 1", "RAMETSIGNED 2"), ISO_8859_1);
        assertRefused("upgrade Ramet", () -> open("file", ImportOptions.NONE));
    }

    @Test
    void keysWorkAsEditorsSaveThem() throws IOException {
        for (Charset charset : List.of(UTF_8, UTF_16LE)) {
            for (String name : List.of("key", "recipients", "ada", "ada.pub", "only-ada")) {
                String text = "\uFEFF\n  # Zoë's\n\n"
                        + Files.readString(folder.resolve(name)).replace("\n", " \n") + "\n# end";
                Files.writeString(folder.resolve("saved-" + name), text.replace("\n", "\r\n"), charset);
            }
            write(new ExportOptions(
                    List.of(), List.of(Path.of("saved-recipients"), Path.of("saved-ada.pub")), Path.of("saved-ada")));
            for (String identity : List.of("saved-key", "saved-ada")) {
                assertOpens("file", new ImportOptions(List.of(Path.of(identity)), Path.of("saved-only-ada")));
            }
        }
    }

    @Test
    void anExportThatFailsLeavesTheEarlierFileAndNothingElse() throws IOException {
        shell("echo '# nobody yet' > nobody; ssh-keygen -qt ed25519 -a 1 -N secret -f locked");
        write(ExportOptions.PLAIN);
        List<Path> before = Folders.list(folder);
        Map.of(
                        "lists no recipient", new ExportOptions(List.of(), List.of(Path.of("nobody")), null),
                        "is a private key", new ExportOptions(List.of(), List.of(Path.of("key")), null),
                        "is no recipient", new ExportOptions(List.of(""), List.of(), null),
                        "age refuses a recipient", new ExportOptions(List.of("age1mistyped"), List.of(), null),
                        "is no SSH key", new ExportOptions(List.of(), List.of(), Path.of("key")),
                        "load it with ssh-add", new ExportOptions(List.of(), BOTH.recipientFiles(), Path.of("locked")))
                .forEach((cause, options) -> assertRefused(cause, () -> write(options)));
        assertRefused(
                "broke",
                () -> envelopes.write(folder.resolve("file"), BOTH, caller, out -> {
                    try (out) {
                        out.write(ARCHIVE);
                        throw new IOException("broke");
                    }
                }));
        assertEquals(before, Folders.list(folder));
        assertOpens("file", ImportOptions.NONE);
        assertEquals(
                0,
                ProcessHandle.current()
                        .children()
                        .filter(child -> child.info().command().orElse("").matches(".*/(age|ssh-keygen)"))
                        .count());
    }

    private Path write(ExportOptions options) throws IOException {
        Path file = folder.resolve("file");
        envelopes.write(file, options, caller, out -> out.write(ARCHIVE));
        return file;
    }

    private Path open(String name, ImportOptions options) throws IOException {
        return envelopes.open(folder.resolve(name), Files.createTempDirectory(folder, ""), options, caller);
    }

    private void assertOpens(String name, ImportOptions options) throws IOException {
        assertArrayEquals(ARCHIVE, Files.readAllBytes(open(name, options)));
    }

    private static void assertRefused(String cause, Executable work) {
        String message = String.valueOf(assertThrows(Exception.class, work).getMessage());
        assertTrue(message.contains(cause), message);
        assertFalse(message.contains("AGE-SECRET-KEY") || message.contains("/proc/"), message);
    }

    private static ImportSettings demanding(String allowedSigners) {
        return answering(ImportSettings.class, allowedSigners);
    }

    private static <T> T answering(Class<T> type, Object answer) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (_, _, _) -> answer));
    }

    private static void shell(String script) {
        HostTool shell = new HostTool("sh", "dash");
        shell.run(shell.command("-ec", script).directory(folder.toFile()), Duration.ofMinutes(1));
    }
}
