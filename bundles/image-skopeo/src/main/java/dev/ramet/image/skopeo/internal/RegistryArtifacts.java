package dev.ramet.image.skopeo.internal;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ramet.api.Caller;
import dev.ramet.api.RametException;
import dev.ramet.api.image.ArtifactRegistry;
import dev.ramet.oci.ContentDigest;
import dev.ramet.oci.ImageName;
import dev.ramet.oci.LayoutWriter;
import dev.ramet.support.Digests;
import dev.ramet.support.Json;
import dev.ramet.support.service.Artifacts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.osgi.service.component.annotations.Component;

/** An artifact is an image manifest with one layer. Its type is that of its configuration, which older registries keep. */
@Component
public final class RegistryArtifacts implements ArtifactRegistry, Artifacts {
    private static final String CONFIG_SUFFIX = ".config+json";

    @Override
    public void push(Path file, String artifactType, String reference, Caller caller) {
        Skopeo skopeo = skopeo(reference, caller);
        try {
            Path folder = Files.createDirectory(file.resolveSibling("artifact"));
            ObjectNode manifest = Json.MAPPER
                    .createObjectNode()
                    .put("schemaVersion", 2)
                    .put("mediaType", "application/vnd.oci.image.manifest.v1+json");
            manifest.set(
                    "config",
                    LayoutWriter.moveBlob(
                            Files.writeString(folder.resolve("config"), "{}"), artifactType + CONFIG_SUFFIX, folder));
            manifest.putArray("layers").add(LayoutWriter.moveBlob(file, artifactType, folder));
            Json.MAPPER.writeValue(folder.resolve("manifest.json").toFile(), manifest);
            caller.progress().notice("Pushing " + skopeo.name());
            skopeo.push(folder);
        } catch (IOException e) {
            throw RametException.cannot("push " + reference, e);
        }
    }

    @Override
    public Path pull(String reference, String artifactType, Path scratch, Caller caller) {
        Skopeo skopeo = skopeo(reference, caller);
        try {
            byte[] document = skopeo.document(skopeo.name());
            if (skopeo.name().digest().isPresent()) {
                skopeo.name().digest().get().verify("the manifest", document);
            }
            JsonNode manifest = Json.MAPPER.readTree(document);
            JsonNode layers = manifest.path("layers");
            if (!manifest.path("config").path("mediaType").asText().equals(artifactType + CONFIG_SUFFIX)
                    || layers.size() != 1) {
                throw new IOException("it is an image, or another kind of artifact than " + artifactType);
            }
            String layer =
                    ContentDigest.parse(layers.path(0).path("digest").asText()).toString();
            return skopeo.copy(
                            ContentDigest.parse(Digests.of(document)),
                            layers.path(0).path("size").asLong(),
                            scratch,
                            caller.progress())
                    .resolve(Digests.hex(layer));
        } catch (IOException e) {
            throw RametException.cannot("pull " + reference, e);
        }
    }

    @Override
    public Optional<Artifact> find(String reference, Caller caller) {
        Skopeo skopeo = skopeo(reference, caller);
        try {
            byte[] document = skopeo.document(skopeo.name());
            String type = Json.MAPPER
                    .readTree(document)
                    .path("config")
                    .path("mediaType")
                    .asText();
            return Optional.of(new Artifact(
                    skopeo.name().at(ContentDigest.parse(Digests.of(document))).toString(),
                    type.endsWith(CONFIG_SUFFIX) ? type.substring(0, type.length() - CONFIG_SUFFIX.length()) : ""));
        } catch (Skopeo.Missing e) {
            return Optional.empty();
        } catch (IOException e) {
            throw RametException.cannot("look up " + reference, e);
        }
    }

    @Override
    public void delete(String reference, Caller caller) {
        try {
            skopeo(reference, caller).delete();
        } catch (IOException e) {
            throw RametException.cannot("delete " + reference, e);
        }
    }

    private static Skopeo skopeo(String reference, Caller caller) {
        return ImageName.parseRemote(reference)
                .map(name -> new Skopeo(name, caller))
                .orElseThrow(() -> RametException.invalid("\"" + reference
                        + "\" is not a reference to a registry, such as registry.example/team/db:warm"));
    }
}
