package dev.ramet.support.http;

import dev.ramet.support.service.Tenant;
import dev.ramet.support.service.Tenants;

/** How the clients of E2B's API show their tokens. */
public final class ApiKeys {
    private ApiKeys() {}

    /** Who asks. The request is {@link Exchange#chargeTo charged} to them. */
    public static Tenant bearer(Exchange exchange, Tenants tenants) {
        Tenant tenant = exchange.header("X-API-Key")
                .flatMap(tenants::bearerOf)
                .orElseThrow(
                        () -> HttpError.unauthorized("the API key is missing or not valid; see \"ramet env e2b\""));
        exchange.chargeTo(tenant);
        return tenant;
    }
}
