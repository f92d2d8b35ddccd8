package dev.ramet.http.internal.v1;

import dev.ramet.api.RametException;
import dev.ramet.api.snapshot.Lineage;
import dev.ramet.api.snapshot.SnapshotInfo;
import dev.ramet.api.snapshot.Snapshots;
import dev.ramet.support.http.Cursors;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Snapshots of single VMs. */
record SnapshotRoutes(Snapshots snapshots) {
    private record NewSnapshot(
            @Nullable String vm, @Nullable String tag) {}

    private record View(
            String name,
            String id,
            SnapshotInfo.Kind kind,
            @Nullable String source,
            @Nullable String parent,
            @Nullable String parentId,
            String image,
            String hypervisor,
            int cpus,
            int memoryMib,
            Instant created,
            long diskBytes) {
        static View of(SnapshotInfo info, Lineage lineage) {
            return new View(
                    info.name(),
                    lineage.id(),
                    info.kind(),
                    lineage.source(),
                    info.parent(),
                    lineage.parentId(),
                    info.image(),
                    info.hypervisor(),
                    info.cpus(),
                    info.memoryMib(),
                    info.created(),
                    info.diskBytes());
        }
    }

    void addTo(Routes routes) {
        routes.on(
                "GET /snapshots?limit&after",
                call -> Page.reply(
                        call,
                        views(call.tenant().snapshots()),
                        one -> Cursors.byAge(one.created(), one.id()),
                        one -> one));
        routes.on("POST /snapshots", call -> {
            NewSnapshot asked = call.body(NewSnapshot.class);
            call.reply(
                    201,
                    view(call.tenant().snapshot(call.tenant().vm(Bodies.required("vm", asked.vm())), asked.tag())));
        });
        routes.on(
                "GET /snapshots/{snapshot}",
                call -> call.reply(200, view(call.tenant().requireSnapshot(call.name()))));
        routes.on("DELETE /snapshots/{snapshot}?force", call -> {
            call.tenant().removeSnapshot(call.name(), call.flag("force"));
            call.exchange().reply(204);
        });
    }

    private View view(SnapshotInfo info) {
        return views(List.of(info))
                .findFirst()
                .orElseThrow(() -> RametException.notFound("the snapshot " + info.name() + " has just been removed"));
    }

    private Stream<View> views(List<SnapshotInfo> chosen) {
        Map<String, Lineage> lineages = snapshots.lineages();
        return chosen.stream()
                .flatMap(info -> Stream.ofNullable(lineages.get(info.name())).map(lineage -> View.of(info, lineage)));
    }
}
