package dev.ramet.http.internal.tenant;

import dev.ramet.api.vm.VmSpec;
import dev.ramet.support.service.Tenants;
import java.util.HashMap;
import java.util.Map;

/** The labels by which a VM is known as a tenant's. They are part of its first record, so no crash leaves it without them. */
final class Labels {
    static final String TENANT = Tenants.TENANT_LABEL;
    static final String RESERVATION = VmSpec.REQUEST_LABELS + "reservation";

    private Labels() {}

    static Map<String, String> of(String tenantId, Map<String, String> others) {
        Map<String, String> all = new HashMap<>(others);
        all.put(TENANT, tenantId);
        return all;
    }
}
