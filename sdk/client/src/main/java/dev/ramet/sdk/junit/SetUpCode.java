package dev.ramet.sdk.junit;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;

/**
 * What a set-up may run or read from the class path: the project's classes that it refers to, however indirectly, the
 * project's resources, and the jars.
 */
final class SetUpCode {
    /** A class's name as the constant pool has it: by itself, or within a descriptor. */
    private static final Pattern NAME = Pattern.compile("L([^;<(]+)[;<]|^[^;(]+$");

    private final SortedMap<String, String> parts = new TreeMap<>();
    private final Set<String> seen = new HashSet<>();
    private final Deque<String> waiting = new ArrayDeque<>();

    private SetUpCode() {}

    /** A text that changes when any of that does. */
    static String describe(List<? extends Class<?>> owners) {
        SetUpCode code = new SetUpCode();
        try {
            for (Class<?> owner : owners) {
                code.addClassesFrom(owner);
            }
            if (!owners.isEmpty()) {
                code.addClassPath();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return code.parts.toString();
    }

    private void addClassesFrom(Class<?> owner) throws IOException {
        String first = owner.getName().replace('.', '/');
        for (waiting.add(first); !waiting.isEmpty(); ) {
            String name = waiting.remove();
            URL file = seen.add(name) ? owner.getResource("/" + name + ".class") : null;
            if (file != null && (name.equals(first) || file.getProtocol().equals("file"))) {
                try (InputStream in = file.openStream()) {
                    byte[] code = in.readAllBytes();
                    add(name, new ByteArrayInputStream(code));
                    findNames(new DataInputStream(new ByteArrayInputStream(code)));
                }
            }
        }
        // A class whose code cannot be read is never taken for unchanged.
        parts.putIfAbsent(first, UUID.randomUUID().toString());
    }

    /** Reads the constant pool; see section 4.4 of the JVM's specification. */
    private void findNames(DataInputStream code) throws IOException {
        code.skipNBytes(8);
        for (int left = code.readUnsignedShort() - 1; left > 0; left--) {
            switch (code.readUnsignedByte()) {
                case 1 ->
                    NAME.matcher(code.readUTF())
                            .results()
                            .map(found -> found.group(1) == null ? found.group() : found.group(1))
                            .filter(name -> name.matches("[\\p{javaJavaIdentifierPart}/]+"))
                            .forEach(waiting::add);
                case 5, 6 -> {
                    code.skipNBytes(8);
                    left--;
                }
                case 7, 8, 16, 19, 20 -> code.skipNBytes(2);
                case 15 -> code.skipNBytes(3);
                default -> code.skipNBytes(4);
            }
        }
    }

    /** Migration tools find their scripts among the resources, by a search that no class shows. */
    private void addClassPath() throws IOException {
        String paths = System.getProperty("java.class.path", "")
                + File.pathSeparator
                + System.getProperty("jdk.module.path", "");
        for (File entry :
                Stream.of(paths.split(File.pathSeparator)).map(File::new).toList()) {
            if (entry.isFile()) {
                parts.put(entry.getPath(), entry.length() + " " + entry.lastModified());
            } else if (entry.isDirectory() && !entry.getPath().isEmpty()) {
                try (Stream<Path> tree = Files.walk(entry.toPath())) {
                    for (Path file : tree.filter(Files::isRegularFile)
                            .filter(SetUpCode::isResource)
                            .toList()) {
                        try (InputStream in = Files.newInputStream(file)) {
                            add(file.toString(), in);
                        }
                    }
                }
            }
        }
    }

    private static boolean isResource(Path file) {
        return !file.toString().endsWith(".class");
    }

    private void add(String name, InputStream content) throws IOException {
        CheckedInputStream checked = new CheckedInputStream(content, new CRC32C());
        long length = checked.transferTo(OutputStream.nullOutputStream());
        parts.put(name, length + " " + checked.getChecksum().getValue());
    }
}
