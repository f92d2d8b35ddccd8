package dev.ramet.docker.internal.image;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ramet.docker.internal.http.DockerJson;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An image as Docker lists and inspects it. */
public final class ImageDescriptions {
    /** Docker's value for a figure that was not asked for. */
    private static final long NOT_COUNTED = -1;

    public record Summary(
            String id,
            String parentId,
            List<String> repoTags,
            List<String> repoDigests,
            long created,
            long size,
            long sharedSize,
            Map<String, String> labels,
            long containers) {}

    @JsonInclude(JsonInclude.Include.NON_EMPTY)
    private record Layers(String type, List<String> layers) {}

    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Details(
            String id,
            List<String> repoTags,
            List<String> repoDigests,
            String parent,
            String comment,
            Instant created,
            String author,
            long size,
            String os,
            String architecture,
            @Nullable String variant,
            JsonNode config,
            @JsonProperty("RootFS") @Nullable Layers layers) {}

    /** The layers are merged, so the newest step stands for all of the size. */
    record Step(String id, long created, String createdBy, List<String> tags, long size, String comment) {}

    private ImageDescriptions() {}

    /** Newest first. */
    static List<Step> history(DockerImage image) {
        List<Step> steps = new ArrayList<>();
        for (JsonNode step :
                image.document().path("history").valueStream().toList().reversed()) {
            boolean newest = steps.isEmpty();
            steps.add(new Step(
                    newest ? image.id() : "<missing>",
                    DockerImage.timeOf(step, image.stored()).getEpochSecond(),
                    step.path("created_by").asText(""),
                    newest ? image.tags() : List.of(),
                    newest ? image.bytes() : 0,
                    step.path("comment").asText("")));
        }
        return steps;
    }

    /** No image has a parent or shares space with another, since each is merged into one file. */
    public static Summary summary(DockerImage image, boolean countShared) {
        return new Summary(
                image.id(),
                "",
                image.tags(),
                image.digests(),
                image.created().getEpochSecond(),
                image.bytes(),
                countShared ? 0 : NOT_COUNTED,
                image.config().labels(),
                NOT_COUNTED);
    }

    public static Details details(DockerImage image) {
        JsonNode document = image.document();
        JsonNode history = document.path("history");
        return new Details(
                image.id(),
                image.tags(),
                image.digests(),
                "",
                document.path("comment")
                        .asText(history.path(history.size() - 1).path("comment").asText("")),
                image.created(),
                document.path("author").asText(""),
                image.bytes(),
                "linux",
                image.architecture().word(),
                document.path("variant").textValue(),
                config(image),
                image.snapshot() != null
                        ? null
                        : new Layers(
                                "layers",
                                document.path("rootfs")
                                        .path("diff_ids")
                                        .valueStream()
                                        .map(JsonNode::asText)
                                        .toList()));
    }

    /** The image's own, with the keys that Docker writes even when they are unset. */
    private static JsonNode config(DockerImage image) {
        ObjectNode config = DockerJson.MAPPER.createObjectNode().put("User", "").put("WorkingDir", "");
        List.of("Env", "Cmd", "Entrypoint", "Volumes", "OnBuild", "Labels").forEach(config::putNull);
        image.document().path("config").forEachEntry(config::set);
        List<String> volumes = DockerImage.volumePaths(image.config());
        if (!volumes.isEmpty()) {
            config.set("Volumes", DockerJson.MAPPER.valueToTree(DockerJson.asKeys(volumes)));
        }
        return config;
    }
}
