package dev.ramet.http.internal.v1;

import dev.ramet.api.network.Destination;
import dev.ramet.api.network.SecretInfo;
import dev.ramet.api.service.Secrets;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The owner's secrets. No reply has a value. */
record SecretRoutes(Secrets secrets) {
    private record NewSecret(@Nullable String value, List<String> hosts) {}

    void addTo(Routes routes) {
        routes.forOwner(
                "GET /secrets?limit&after",
                call -> Page.reply(call, secrets.list().stream(), SecretInfo::name, SecretInfo::listed));
        routes.forOwner("PUT /secrets/{secret}", call -> {
            NewSecret asked = call.body(NewSecret.class);
            List<Destination> hosts =
                    asked.hosts().stream().map(Destination::parse).toList();
            call.reply(
                    200,
                    secrets.create(call.name(), Bodies.required("value", asked.value()), hosts, true)
                            .listed());
        });
        routes.forOwner("DELETE /secrets/{secret}", call -> {
            secrets.remove(call.name());
            call.exchange().reply(204);
        });
    }
}
