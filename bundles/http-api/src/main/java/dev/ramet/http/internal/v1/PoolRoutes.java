package dev.ramet.http.internal.v1;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.RametException;
import dev.ramet.api.snapshot.PoolInfo;
import dev.ramet.api.snapshot.PoolSpec;
import dev.ramet.api.snapshot.Pools;
import dev.ramet.api.vm.VmSpec;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The pools that users ask for. */
record PoolRoutes(Pools pools) {
    private static final int MAX_COUNT = 1000;

    private record PoolSize(@Nullable Integer count, List<String> warmCommand) {}

    private record View(
            String snapshot,
            int count,
            int ready,
            long hits,
            long misses,
            @Nullable String error) {}

    void addTo(Routes routes) {
        routes.forOwner("GET /pools?limit&after", call -> Page.reply(call, all(), View::snapshot, view -> view));
        routes.forOwner("PUT /pools/{snapshot}", call -> {
            PoolSize asked = call.body(PoolSize.class);
            int count = Bodies.within("count", Bodies.required("count", asked.count()), 1, MAX_COUNT, 0);
            pools.set(call.name(), new PoolSpec(count, VmSpec.Backends.AUTO, asked.warmCommand()));
            call.reply(200, get(call.name()));
        });
        routes.forOwner("DELETE /pools/{snapshot}", call -> {
            pools.set(get(call.name()).snapshot(), PoolSpec.of(0));
            call.exchange().reply(204);
        });
    }

    private View get(String snapshot) {
        return all().filter(pool -> pool.snapshot().equals(snapshot))
                .findFirst()
                .orElseThrow(() -> RametException.notFound("there is no pool of \"" + snapshot + "\""));
    }

    private Stream<View> all() {
        return pools.list().stream()
                .filter(pool -> pool.kind() == PoolInfo.Kind.USER)
                .map(pool -> new View(
                        requireNonNull(pool.snapshot()),
                        pool.count(),
                        pool.ready(),
                        pool.hits(),
                        pool.misses(),
                        pool.error()));
    }
}
