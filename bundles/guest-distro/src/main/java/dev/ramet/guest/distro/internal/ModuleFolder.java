package dev.ramet.guest.distro.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.ramet.api.RametException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A kernel's {@code /lib/modules/RELEASE}. It is read without depmod's indexes, which a package does not hold. */
final class ModuleFolder {
    static final String BUILT_IN = "modules.builtin";

    private static final Pattern BUILT_IN_ALIAS = Pattern.compile("\\.alias=([^\\x00]+)");

    private final Path folder;
    private final Map<String, Path> files = new TreeMap<>();
    private final Set<String> builtIn = new HashSet<>();

    ModuleFolder(Path folder) throws IOException {
        this.folder = folder.toRealPath();
        try (Stream<Path> tree = Files.walk(this.folder)) {
            // In name order updates/ comes after kernel/, and so overrides it, as it does for depmod.
            tree.sorted().forEach(file -> KernelModule.nameOf(file).ifPresent(name -> files.put(name, file)));
        } catch (UncheckedIOException e) {
            throw requireNonNull(e.getCause());
        }
        index(BUILT_IN)
                .lines()
                .forEach(line -> KernelModule.nameOf(Path.of(line)).ifPresent(builtIn::add));
        BUILT_IN_ALIAS
                .matcher(index("modules.builtin.modinfo"))
                .results()
                .forEach(alias -> builtIn.add(KernelModule.canonical(alias.group(1))));
    }

    /** Whether the kernel itself has this name or alias. */
    boolean isBuiltIn(String name) {
        return builtIn.contains(name);
    }

    boolean has(String name) {
        return files.containsKey(name);
    }

    KernelModule module(String name) throws IOException {
        Path file = files.get(name);
        if (file == null) {
            throw RametException.unavailable(
                    "the guest needs %s, which is neither in %s nor listed in its %s".formatted(name, folder, BUILT_IN)
                            + "\nFix: install all of this kernel's modules, or give the profile another kernel in config.toml");
        }
        return KernelModule.read(file);
    }

    /** The module to load for a soft dependency, unless the kernel has it built in or nothing provides it. */
    Optional<String> provider(String nameOrAlias) throws IOException {
        if (isBuiltIn(nameOrAlias)) {
            return Optional.empty();
        }
        if (files.containsKey(nameOrAlias)) {
            return Optional.of(nameOrAlias);
        }
        // File systems ask by alias for algorithms. The portable ones, which load on every CPU, are in these folders.
        for (Map.Entry<String, Path> module : files.entrySet()) {
            Path file = module.getValue();
            boolean portable =
                    file.startsWith(folder.resolve("kernel/crypto")) || file.startsWith(folder.resolve("kernel/lib"));
            if (portable && KernelModule.read(file).hasAlias(nameOrAlias)) {
                return Optional.of(module.getKey());
            }
        }
        return Optional.empty();
    }

    private String index(String name) throws IOException {
        Path file = folder.resolve(name);
        return Files.exists(file) ? Files.readString(file, ISO_8859_1) : "";
    }
}
