package dev.ramet.docker.internal;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ramet.api.build.Builder;
import dev.ramet.docker.internal.container.QueryRoutes;
import dev.ramet.docker.internal.http.DockerJson;
import dev.ramet.docker.internal.http.Router;
import dev.ramet.docker.internal.image.DockerImage;
import dev.ramet.docker.internal.image.ImageCatalog;
import dev.ramet.docker.internal.image.ImageDescriptions;
import dev.ramet.docker.internal.resource.VolumeRoutes;
import dev.ramet.docker.internal.services.Services;
import java.util.Collections;
import java.util.List;

/** {@code docker system df}. */
record DiskUsageRoute(Services services, ImageCatalog images, QueryRoutes containers, VolumeRoutes volumes) {
    private record VolumeUsage(long size, long refCount) {}

    private record Cache(@JsonProperty("ID") String id, String type, String description, long size) {}

    private record Usage(
            long layersSize,
            List<JsonNode> images,
            List<?> containers,
            List<JsonNode> volumes,
            List<Cache> buildCache) {}

    void addTo(Router router) {
        router.add("GET /system/df", (exchange, _) -> exchange.reply(200, usage()));
    }

    private Usage usage() {
        List<DockerImage> all = images.list();
        List<String> used = services.vms().list().stream()
                .map(vm -> images.originOf(vm.info()).id())
                .toList();
        long cacheBytes = services.builderIfAny().get().map(Builder::cacheBytes).orElse(0L);
        return new Usage(
                services.images().diskBytes(services.images().list())
                        + all.stream()
                                .filter(image -> image.snapshot() != null)
                                .mapToLong(DockerImage::bytes)
                                .sum(),
                all.stream()
                        .<JsonNode>map(image -> tree(ImageDescriptions.summary(image, true))
                                .put("Containers", Collections.frequency(used, image.id())))
                        .toList(),
                containers.summariesWithSizes(),
                services.volumes().list().stream()
                        .<JsonNode>map(volume -> tree(volumes.describe(volume))
                                .set(
                                        "UsageData",
                                        tree(new VolumeUsage(
                                                volume.diskBytes(), volume.vms().size()))))
                        .toList(),
                cacheBytes == 0
                        ? List.of()
                        : List.of(new Cache("buildah", "regular", "Buildah's layers and cache mounts", cacheBytes)));
    }

    private static ObjectNode tree(Object value) {
        return DockerJson.MAPPER.valueToTree(value);
    }
}
