package dev.ramet.docker.internal;
import dev.ramet.docker.internal.container.ArchiveRoutes;
import dev.ramet.docker.internal.container.Containers;
import dev.ramet.docker.internal.container.CreateRoute;
import dev.ramet.docker.internal.container.ExecRoutes;
import java.io.IOException;
import dev.ramet.docker.internal.image.ImageCatalog;
import dev.ramet.docker.internal.image.ImageRoutes;
import dev.ramet.docker.internal.container.LifeRoutes;
import dev.ramet.docker.internal.resource.NetworkRoutes;
import dev.ramet.docker.internal.container.QueryRoutes;
import dev.ramet.docker.internal.http.Router;
import dev.ramet.docker.internal.image.Scratch;
import dev.ramet.docker.internal.container.StatsRoute;
import dev.ramet.docker.internal.container.StreamRoutes;
import dev.ramet.docker.internal.resource.VolumeRoutes;

/** Every route that is served. */
final class Routes {
    private Routes() {}

    static Router of(Platform platform, String version) throws IOException {
        Router router = new Router();
        ImageCatalog images = new ImageCatalog(platform.images(), platform.snapshots());
        NetworkRoutes networks = new NetworkRoutes(platform);
        Containers containers = new Containers(platform.vms());
        new SystemRoutes(platform, version).addTo(router);
        new EventRoute(platform).addTo(router);
        new ImageRoutes(platform, images, new Scratch(platform.folder().resolve("scratch"))).addTo(router);
        networks.addTo(router);
        new VolumeRoutes(platform).addTo(router);
        new CreateRoute(platform, images, networks).addTo(router);
        new QueryRoutes(containers, images, networks).addTo(router);
        new LifeRoutes(containers, platform.events()).addTo(router);
        new StreamRoutes(containers).addTo(router);
        new StatsRoute(containers).addTo(router);
        new ArchiveRoutes(containers).addTo(router);
        new ExecRoutes(containers).addTo(router);
        String noBuilds = "Ramet builds no images; build with Podman, Buildah or Docker, and load the result";
        router.refuse("POST /build", noBuilds);
        router.refuse("POST /session", noBuilds);
        router.refuse("POST /grpc", noBuilds);
        router.refuse("POST /commit", "Ramet commits no images; \"ramet snapshot create VM --tag T\" makes ramet.snapshot/T");
        return router;
    }
}
