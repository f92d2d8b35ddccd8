package dev.ramet.guest.distro.internal;

import dev.ramet.api.RametException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A loadable module, uncompressed, with what its {@code .modinfo} section declares. */
final class KernelModule {
    private static final Pattern FILE_NAME = Pattern.compile("(.+)\\.ko(\\.(xz|zst|gz))?");

    private final Path file;
    private final byte[] content;
    private final List<String> declarations;

    private KernelModule(Path file, byte[] content, List<String> declarations) {
        this.file = file;
        this.content = content;
        this.declarations = declarations;
    }

    static KernelModule read(Path file) throws IOException {
        byte[] shipped = Files.readAllBytes(file);
        try {
            Optional<Compression> compression = Compression.of(shipped);
            byte[] content = compression.isPresent() ? compression.get().decompress(shipped) : shipped;
            String info = Elf.section(content, ".modinfo").orElseThrow(() -> new IOException("no .modinfo section"));
            return new KernelModule(file, content, List.of(info.split("\0")));
        } catch (IOException e) {
            throw new RametException(
                    "the kernel module " + file + " is damaged\nFix: install the kernel's modules again", e);
        }
    }

    /** The name of the module in a file, if it is named like one. */
    static Optional<String> nameOf(Path file) {
        Matcher matcher = FILE_NAME.matcher(String.valueOf(file.getFileName()));
        return matcher.matches() ? Optional.of(canonical(matcher.group(1))) : Optional.empty();
    }

    /** The kernel treats dashes and underscores in names alike. */
    static String canonical(String name) {
        return name.replace('-', '_');
    }

    String name() {
        return nameOf(file).orElseThrow();
    }

    byte[] content() {
        return content;
    }

    /** The modules whose symbols it uses. */
    List<String> dependencies() {
        return values("depends").flatMap(list -> words(list, ",")).toList();
    }

    /** The names or aliases that it asks to have loaded first, as it will request them while it runs. */
    List<String> softDependencies() {
        return values("softdep")
                .flatMap(list -> words(list, "\\s+")
                        .dropWhile(word -> !word.equals("pre:"))
                        .skip(1)
                        .takeWhile(word -> !word.equals("post:")))
                .toList();
    }

    boolean hasAlias(String alias) {
        return values("alias").map(KernelModule::canonical).anyMatch(alias::equals);
    }

    void requireBuiltFor(String release) {
        String builtFor =
                values("vermagic").map(magic -> magic.split(" ")[0]).findFirst().orElse(release);
        if (!builtFor.equals(release)) {
            throw new RametException("%s was built for kernel %s, not %s".formatted(file, builtFor, release)
                    + "\nFix: set modules under [guest.distro] in config.toml to that kernel's own folder");
        }
    }

    private Stream<String> values(String key) {
        return declarations.stream()
                .filter(line -> line.startsWith(key + "="))
                .map(line -> line.substring(key.length() + 1));
    }

    private static Stream<String> words(String list, String separator) {
        return Arrays.stream(list.split(separator))
                .filter(word -> !word.isEmpty())
                .map(KernelModule::canonical);
    }
}
