package dev.ramet.image.skopeo.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ramet.api.Architecture;
import dev.ramet.api.Caller;
import dev.ramet.api.Progress;
import dev.ramet.linux.OpenFile;
import dev.ramet.oci.Configuration;
import dev.ramet.oci.ContentDigest;
import dev.ramet.oci.Descriptor;
import dev.ramet.oci.ImageName;
import dev.ramet.oci.Manifest;
import dev.ramet.oci.Registries;
import dev.ramet.oci.Subprocess;
import dev.ramet.support.HostTool;
import dev.ramet.support.Timeouts;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One caller's use of skopeo for one image. */
record Skopeo(ImageName name, Caller caller) {
    static final HostTool TOOL = new HostTool("skopeo", "skopeo");

    private static final Duration MANIFEST_DEADLINE = Timeouts.seconds(120);
    private static final Duration PUSH_DEADLINE = Duration.ofHours(12);

    private static final Pattern LOGGED_MESSAGE = Pattern.compile("level=\\w+ msg=\"(.*)\"");
    private static final Pattern REFUSED =
            Pattern.compile("unauthorized|authentication required|denied|invalid username");

    private static final Pattern MISSING =
            Pattern.compile("manifest unknown|name unknown|reading manifest .*not found", Pattern.CASE_INSENSITIVE);

    /** The registry has answered that it has no such image. */
    static final class Missing extends IOException {
        Missing(Throwable cause) {
            super("the registry has no such image; check its name and tag", cause);
        }
    }

    /** The manifest for an architecture, given the document that the name stands for. */
    Manifest manifest(byte[] document, Architecture architecture) throws IOException {
        Optional<ContentDigest> pinned = name.digest();
        if (pinned.isPresent()) {
            pinned.get().verify("the manifest", document);
        }
        return Manifest.resolve(document, architecture, descriptor -> document(name.at(descriptor.digest())));
    }

    /** Copies by digest, as the tag may have moved, and to {@code dir:}, as a conversion would drop the health check. */
    Path copy(Manifest manifest, Path scratch, Progress progress) throws IOException {
        return copy(manifest.digest(), bytesOf(manifest.layers()), scratch, progress);
    }

    /**
     * The same without the lowest layers. Skopeo skips the blobs that an OCI layout has, so it is given one with a hole for each. Of
     * what it writes there, only the layers are kept.
     */
    Path copyAbove(int skipped, Manifest manifest, Configuration configuration, Path scratch, Progress progress)
            throws IOException {
        Path blobs = scratch.resolve("blobs");
        List<Descriptor> needed = manifest.layers().stream().skip(skipped).toList();
        for (Descriptor layer : manifest.layers()) {
            if (!needed.contains(layer)) {
                Files.createDirectories(blobs.resolve(layer.digest().algorithm()));
                try (RandomAccessFile hole =
                        new RandomAccessFile(blob(blobs, layer).toFile(), "rw")) {
                    hole.setLength(layer.size());
                }
            }
        }
        if (!needed.isEmpty()) {
            ProcessBuilder command = command("copy", "--src-tls-verify=false");
            command.command().add("--dest-oci-accept-uncompressed-layers");
            // A layout's path ends at its first colon, and the home's may have one.
            try (OpenFile folder = OpenFile.open(scratch, OpenFile.PATH)) {
                String layout = folder.path()
                        .toString()
                        .replace("self", "" + ProcessHandle.current().pid());
                transfer(command, manifest.digest(), "oci:" + layout, bytesOf(needed), scratch, progress);
            }
        }
        Path target = Files.createDirectory(scratch.resolve("image"));
        for (Descriptor layer : Set.copyOf(manifest.layers())) {
            Files.move(blob(blobs, layer), target.resolve(layer.digest().hex()));
        }
        Files.write(target.resolve(manifest.config().digest().hex()), configuration.content());
        Files.write(target.resolve("manifest.json"), manifest.document().getBytes(ISO_8859_1));
        return target;
    }

    Configuration configuration(Manifest manifest) throws IOException {
        byte[] content = inspect(name.at(manifest.digest()), "--config");
        manifest.config().digest().verify("the configuration", content);
        return new Configuration(content);
    }

    private static Path blob(Path blobs, Descriptor layer) {
        return blobs.resolve(layer.digest().algorithm(), layer.digest().hex());
    }

    private static long bytesOf(List<Descriptor> layers) {
        return layers.stream().distinct().mapToLong(Descriptor::size).sum();
    }

    Path copy(ContentDigest manifest, long bytes, Path scratch, Progress progress) throws IOException {
        Path target = scratch.resolve("image");
        transfer(command("copy", "--src-tls-verify=false"), manifest, "dir:" + target, bytes, scratch, progress);
        return target;
    }

    private void transfer(
            ProcessBuilder command,
            ContentDigest manifest,
            String destination,
            long bytes,
            Path scratch,
            Progress progress)
            throws IOException {
        Collections.addAll(command.command(), "--quiet", "--", "docker://" + name.at(manifest), destination);
        try {
            Transfer.run(command, scratch, "Pulling " + name, bytes, progress);
        } catch (Subprocess.Failure e) {
            throw explain(e);
        }
    }

    /** Sends a folder as {@code dir:} reads it. */
    void push(Path folder) throws IOException {
        ProcessBuilder command = command("copy", "--dest-tls-verify=false");
        Collections.addAll(
                command.command(), "--quiet", "--preserve-digests", "--", "dir:" + folder, "docker://" + name);
        output(command, PUSH_DEADLINE);
    }

    void delete() throws IOException {
        ProcessBuilder command = command("delete", "--tls-verify=false");
        Collections.addAll(command.command(), "--", "docker://" + name);
        output(command, MANIFEST_DEADLINE);
    }

    byte[] document(ImageName exact) throws IOException {
        return inspect(exact);
    }

    private byte[] inspect(ImageName exact, String... options) throws IOException {
        ProcessBuilder command = command("inspect", "--tls-verify=false");
        Collections.addAll(command.command(), options);
        Collections.addAll(command.command(), "--raw", "--", "docker://" + exact);
        return output(command, MANIFEST_DEADLINE);
    }

    private byte[] output(ProcessBuilder command, Duration deadline) throws IOException {
        try {
            return Subprocess.output(command, deadline);
        } catch (Subprocess.Failure e) {
            throw explain(e);
        }
    }

    private ProcessBuilder command(String verb, String loopbackOption) {
        ProcessBuilder command = CallerCommand.of(TOOL, caller);
        command.environment().putAll(Registries.loginEnvironment(caller));
        // Podman honours this variable, but Debian 12's skopeo does not.
        String registries = caller.environment().getOrDefault("CONTAINERS_REGISTRIES_CONF", "");
        if (!registries.isEmpty()) {
            command.command().add("--registries-conf=" + registries);
        }
        command.command().add(verb);
        if (!Registries.needsCertificate(name.registry())) {
            command.command().add(loopbackOption);
        }
        return command;
    }

    private IOException explain(Subprocess.Failure failure) {
        Matcher logged = LOGGED_MESSAGE.matcher(failure.complaint());
        String reason = logged.find()
                ? logged.group(1)
                        .replace("\\\"", "\"")
                        .replace("\\n", " ")
                        .replaceFirst("^Error parsing image name \".*?\": ", "")
                : String.valueOf(failure.getMessage());
        if (REFUSED.matcher(reason).find() && !reason.contains("permission denied")) {
            reason += "\nCheck the name, or log in with: skopeo login " + name.registry();
        } else if (MISSING.matcher(reason).find()) {
            return new Missing(failure);
        }
        return new IOException(reason, failure);
    }
}
