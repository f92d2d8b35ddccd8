package dev.ramet.image.store.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ramet.oci.tar.Metadata;
import dev.ramet.oci.tar.TarWriter;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;

/** Builds a layer's tar stream. */
final class TestLayer {
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private final TarWriter tar = new TarWriter(bytes);

    TestLayer add(String path, Metadata metadata, String content) throws IOException {
        tar.add(path, metadata, new ByteArrayInputStream(content.getBytes(ISO_8859_1)));
        return this;
    }

    TestLayer file(String path, String content) throws IOException {
        return add(path, Metadata.file(0644, content.length()), content);
    }

    TestLayer folder(String path, int mode) throws IOException {
        return add(path, Metadata.folder(mode), "");
    }

    TestLayer symlink(String path, String target) throws IOException {
        return add(path, Metadata.symlink(target), "");
    }

    TestLayer hardLink(String path, String target) throws IOException {
        return add(path, Metadata.file(0644, 0).asHardLinkTo(target), "");
    }

    byte[] bytes() {
        return Arrays.copyOf(bytes.toByteArray(), bytes.size() + 1024);
    }
}
