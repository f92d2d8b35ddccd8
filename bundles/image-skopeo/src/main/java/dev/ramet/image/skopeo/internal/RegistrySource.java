package dev.ramet.image.skopeo.internal;

import dev.ramet.api.Architecture;
import dev.ramet.api.Availability;
import dev.ramet.api.Caller;
import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.image.ImageOffer;
import dev.ramet.api.image.ImageSource;
import dev.ramet.oci.Configuration;
import dev.ramet.oci.ImageName;
import dev.ramet.oci.Manifest;
import dev.ramet.support.Digests;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.osgi.service.component.annotations.Component;

/** Images in registries. */
@Component(property = "service.ranking:Integer=-100")
public final class RegistrySource implements ImageSource {
    private record Offer(Skopeo skopeo, Manifest manifest, String registryDigest) implements ImageOffer {
        @Override
        public String id() {
            return manifest.config().digest().toString();
        }

        @Override
        public Path fetch(Path scratch, Progress progress) throws IOException {
            return skopeo.copy(manifest, scratch, progress);
        }

        @Override
        public Path fetchMissing(Path scratch, StoredLayers stored, Progress progress) throws IOException {
            if (!stored.any()) {
                return fetch(scratch, progress);
            }
            Configuration configuration = skopeo.configuration(manifest);
            int had = stored.count(configuration.diffIds());
            return had == 0
                    ? fetch(scratch, progress)
                    : skopeo.copyAbove(had, manifest, configuration, scratch, progress);
        }
    }

    @Override
    public String name() {
        return "registry";
    }

    @Override
    public Availability availability() {
        return Skopeo.TOOL.availability();
    }

    @Override
    public Optional<String> claim(String reference) {
        // Even with their own sources stopped, builtin/ and localhost/ names must not be sent to a server.
        return reference.startsWith("builtin/")
                ? Optional.empty()
                : ImageName.parseRemote(reference).map(ImageName::toString);
    }

    @Override
    public Optional<ImageOffer> find(String name, Caller caller) {
        return find(name, Architecture.HOST, caller);
    }

    @Override
    public Optional<ImageOffer> find(String name, Architecture architecture, Caller caller) {
        ImageName full = ImageName.parse(name).orElseThrow();
        Skopeo skopeo = new Skopeo(full, caller);
        try {
            byte[] document = skopeo.document(full);
            return Optional.of(new Offer(skopeo, skopeo.manifest(document, architecture), Digests.of(document)));
        } catch (IOException e) {
            throw RametException.cannot("pull " + name, e);
        }
    }

    @Override
    public boolean isLocal() {
        return false;
    }
}
