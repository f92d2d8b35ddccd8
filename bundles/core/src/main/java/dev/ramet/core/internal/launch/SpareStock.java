package dev.ramet.core.internal.launch;

import dev.ramet.core.internal.spare.PoolSettings;
import dev.ramet.core.internal.spare.Spares;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleEvent;
import org.osgi.framework.SynchronousBundleListener;
import org.osgi.service.cm.ConfigurationEvent;
import org.osgi.service.cm.ConfigurationListener;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Modified;
import org.osgi.service.metatype.annotations.Designate;

/** This home's spare VMs. It gives them up when a setting changes or a bundle starts or stops, since they were made by the old ones. */
@Component(
        service = {SpareStock.class, ConfigurationListener.class},
        configurationPid = "ramet.pool")
@Designate(ocd = PoolSettings.class)
public final class SpareStock implements ConfigurationListener {
    private final BundleContext context;
    private final Spares<SpareVm> spares = new Spares<>(this::settings);
    private final SynchronousBundleListener bundleListener = event -> {
        if (event.getType() == BundleEvent.STARTED || event.getType() == BundleEvent.STOPPED) {
            spares.renew();
        }
    };
    private volatile PoolSettings settings;

    @Activate
    public SpareStock(BundleContext context, PoolSettings settings) {
        this.context = context;
        this.settings = settings;
        context.addBundleListener(bundleListener);
    }

    @Modified
    void configure(PoolSettings changed) {
        settings = changed;
    }

    @Deactivate
    void close() {
        context.removeBundleListener(bundleListener);
        spares.close();
    }

    @Override
    public void configurationEvent(ConfigurationEvent event) {
        spares.renew();
    }

    public Spares<SpareVm> spares() {
        return spares;
    }

    PoolSettings settings() {
        return settings;
    }
}
