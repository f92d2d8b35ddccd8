package org.example.tarball.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.Progress;
import dev.ramet.api.image.ImageOffer;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** An archive, dressed as an OCI layout. Ramet checks every digest, so one that changes meanwhile is refused. */
record TarballImage(Path archive, String layerDigest, long layerBytes) implements ImageOffer {
    static TarballImage of(Path archive) throws IOException {
        MessageDigest digest = sha256();
        try (InputStream in = new DigestInputStream(Files.newInputStream(archive), digest)) {
            long bytes = in.transferTo(OutputStream.nullOutputStream());
            return new TarballImage(archive, text(digest.digest()), bytes);
        }
    }

    @Override
    public String id() {
        return digestOf(configuration());
    }

    @Override
    public Path fetch(Path scratch, Progress progress) throws IOException {
        Files.createDirectories(scratch.resolve("blobs/sha256"));
        Files.copy(archive, blob(scratch, layerDigest));
        String manifest = """
                {"schemaVersion": 2, "config": %s, "layers": [%s]}""".formatted(
                store(scratch, "config.v1+json", configuration()), descriptor("layer.v1.tar", layerDigest, layerBytes));
        Files.writeString(scratch.resolve("index.json"), """
                {"schemaVersion": 2, "manifests": [%s]}""".formatted(store(scratch, "manifest.v1+json", manifest)));
        Files.writeString(scratch.resolve("oci-layout"), "{\"imageLayoutVersion\": \"1.0.0\"}");
        return scratch;
    }

    private String configuration() {
        return """
                {"os": "linux", "architecture": "amd64", "config": {"Cmd": ["/bin/sh"]},
                 "rootfs": {"type": "layers", "diff_ids": ["%s"]}}""".formatted(layerDigest);
    }

    /** Writes a document among the blobs, and returns its descriptor. */
    private static String store(Path layout, String type, String document) throws IOException {
        String digest = digestOf(document);
        return descriptor(type, digest, Files.size(Files.writeString(blob(layout, digest), document)));
    }

    private static String descriptor(String type, String digest, long bytes) {
        return """
                {"mediaType": "application/vnd.oci.image.%s", "digest": "%s", "size": %d}""".formatted(type, digest, bytes);
    }

    private static Path blob(Path layout, String digest) {
        return layout.resolve("blobs").resolve(digest.replace(':', '/'));
    }

    private static String digestOf(String document) {
        return text(sha256().digest(document.getBytes(UTF_8)));
    }

    private static String text(byte[] digest) {
        return "sha256:" + HexFormat.of().formatHex(digest);
    }

    private static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JDK has SHA-256", e);
        }
    }
}
