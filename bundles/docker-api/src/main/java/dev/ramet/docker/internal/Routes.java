package dev.ramet.docker.internal;

import dev.ramet.docker.internal.container.ArchiveRoutes;
import dev.ramet.docker.internal.container.Containers;
import dev.ramet.docker.internal.container.CreateRoute;
import dev.ramet.docker.internal.container.ExecRoutes;
import dev.ramet.docker.internal.container.LifeRoutes;
import dev.ramet.docker.internal.container.QueryRoutes;
import dev.ramet.docker.internal.container.StatsRoute;
import dev.ramet.docker.internal.container.StreamRoutes;
import dev.ramet.docker.internal.http.Router;
import dev.ramet.docker.internal.image.ImageCatalog;
import dev.ramet.docker.internal.image.ImageRoutes;
import dev.ramet.docker.internal.image.Scratch;
import dev.ramet.docker.internal.resource.LabelMigration;
import dev.ramet.docker.internal.resource.NetworkRoutes;
import dev.ramet.docker.internal.resource.VolumeRoutes;
import dev.ramet.docker.internal.services.Services;
import java.io.IOException;

/** Every route that is served. */
final class Routes {
    private Routes() {}

    static Router of(Services services, String version) throws IOException {
        Router router = new Router();
        ImageCatalog images = new ImageCatalog(services.images(), services.snapshots());
        LabelMigration.run(services);
        NetworkRoutes networks = new NetworkRoutes(services);
        Containers containers = new Containers(services.vms());
        new SystemRoutes(services, images, version).addTo(router);
        new EventRoute(services, images).addTo(router);
        new ImageRoutes(services, images, new Scratch(services.folder().resolve("scratch"))).addTo(router);
        networks.addTo(router);
        new VolumeRoutes(services).addTo(router);
        new CreateRoute(services, images, networks).addTo(router);
        ExecRoutes execs = new ExecRoutes(containers);
        new QueryRoutes(containers, images, networks, services.volumes(), execs).addTo(router);
        new LifeRoutes(containers, services.events()).addTo(router);
        new StreamRoutes(containers).addTo(router);
        new StatsRoute(containers).addTo(router);
        new ArchiveRoutes(containers).addTo(router);
        execs.addTo(router);
        String noBuilds = "Ramet builds no images; build with Podman, Buildah or Docker, and load the result";
        router.refuse("POST /build", noBuilds);
        router.refuse("POST /session", noBuilds);
        router.refuse("POST /grpc", noBuilds);
        router.refuse(
                "POST /commit", "Ramet commits no images; \"ramet snapshot create VM --tag T\" makes ramet.snapshot/T");
        return router;
    }
}
