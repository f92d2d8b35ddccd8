package dev.ramet.image.skopeo.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.Availability;
import dev.ramet.api.Caller;
import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.image.ImageOffer;
import dev.ramet.api.image.ImageSource;
import dev.ramet.oci.ImageName;
import dev.ramet.oci.Subprocess;
import dev.ramet.support.HostTool;
import dev.ramet.support.Timeouts;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.osgi.service.component.annotations.Component;

/** Images named {@code localhost/...} in the caller's Podman store. Podman reads it, entering a user namespace if need be. */
@Component
public final class PodmanSource implements ImageSource {
    private static final HostTool PODMAN = new HostTool("podman", "podman");
    private static final Duration DEADLINE = Timeouts.seconds(60);
    private static final Pattern ID_AND_SIZE = Pattern.compile("(?:sha256:)?([0-9a-f]{64}) (\\d{1,18})");

    private record Offer(String name, String hex, long bytes, Caller caller) implements ImageOffer {
        @Override
        public String id() {
            return "sha256:" + hex;
        }

        @Override
        public Path fetch(Path scratch, Progress progress) throws IOException {
            // Docker's format keeps any image's configuration as it is, health check included.
            Path folder = scratch.resolve("image");
            ProcessBuilder save = CallerCommand.of(
                    PODMAN,
                    caller,
                    "save",
                    "--quiet",
                    "--format=docker-dir",
                    "--output=" + folder.getFileName(),
                    "--",
                    hex);
            // Podman refuses a path with a colon, as the home's may have.
            save.directory(scratch.toFile());
            Transfer.run(save, scratch, "Copying " + name, bytes, progress);
            return folder;
        }
    }

    @Override
    public String name() {
        return "podman";
    }

    @Override
    public Availability availability() {
        return PODMAN.availability();
    }

    @Override
    public Optional<String> claim(String reference) {
        return ImageName.parse(reference)
                .filter(name -> name.registry().equals(ImageName.LOCAL))
                .map(ImageName::toString);
    }

    @Override
    public Optional<ImageOffer> find(String name, Caller caller) {
        ProcessBuilder inspect =
                CallerCommand.of(PODMAN, caller, "image", "inspect", "--format={{.Id}} {{.Size}}", "--", name);
        try {
            Matcher answer = ID_AND_SIZE.matcher(new String(Subprocess.output(inspect, DEADLINE), UTF_8).strip());
            if (!answer.matches()) {
                throw new IOException("podman image inspect printed no id");
            }
            return Optional.of(new Offer(name, answer.group(1), Long.parseLong(answer.group(2)), caller));
        } catch (IOException e) {
            if (e instanceof Subprocess.Failure failure && failure.complaint().contains("image not known")) {
                return Optional.empty();
            }
            throw RametException.cannot("look for " + name + " in Podman's store", e);
        }
    }

    @Override
    public boolean isLocal() {
        return true;
    }
}
