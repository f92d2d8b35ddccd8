package dev.ramet.support.internal;

import dev.ramet.support.Json;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleEvent;
import org.osgi.framework.BundleListener;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;

/** The shared mapper remembers every class that it has met, which would keep each replaced bundle in memory. */
@Component(service = {})
public final class JsonCaches implements BundleListener {
    private final BundleContext context;

    @Activate
    public JsonCaches(BundleContext context) {
        this.context = context;
        context.addBundleListener(this);
    }

    @Deactivate
    void close() {
        context.removeBundleListener(this);
    }

    @Override
    public void bundleChanged(BundleEvent event) {
        if (event.getType() == BundleEvent.UNRESOLVED) {
            Json.MAPPER.clearCaches();
        }
    }
}
