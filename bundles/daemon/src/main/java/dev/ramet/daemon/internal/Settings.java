package dev.ramet.daemon.internal;

import dev.ramet.api.Home;
import dev.ramet.api.RametException;
import dev.ramet.api.client.SettingsFiles;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.ServiceRegistration;
import org.osgi.service.cm.Configuration;
import org.osgi.service.cm.ConfigurationAdmin;
import org.osgi.service.cm.ConfigurationListener;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.metatype.MetaTypeService;

/** Feeds the settings files to Configuration Admin, and only then announces {@link Home}, which the rest waits for. */
@Component(service = SettingsFiles.class, immediate = true)
public final class Settings implements SettingsFiles {
    private static final Logger LOG = System.getLogger(Settings.class.getName());
    private static final String BARRIER_PID = "dev.ramet.daemon.barrier";

    /** What the settings depend on: a new bundle may own a table that nothing knew before. */
    private record Inputs(List<String> texts, Schema schema) {}

    private final BundleContext context;
    private final ConfigurationAdmin admin;
    private final Declarations declarations;
    private final List<Path> files;
    private final ServiceRegistration<Home> home;
    private Map<String, Map<String, Object>> applied = Map.of();
    private volatile @Nullable Inputs appliedInputs;
    private volatile List<String> warnings = List.of();

    @Activate
    public Settings(BundleContext context, @Reference ConfigurationAdmin admin, @Reference MetaTypeService metatypes) {
        this.context = context;
        this.admin = admin;
        declarations = new Declarations(context, metatypes);
        Locations locations = Locations.of(context);
        files = List.of(
                locations.installation().resolve("config/defaults.toml"),
                locations.state().resolve("config.toml"));
        try {
            refresh();
        } catch (RametException e) {
            LOG.log(Level.ERROR, e.getMessage());
        }
        home = context.registerService(Home.class, locations, null);
    }

    @Deactivate
    void close() {
        home.unregister();
        declarations.close();
    }

    @Override
    public List<String> refresh() {
        try {
            return inputs().equals(appliedInputs) ? warnings : reapply();
        } catch (RametException e) {
            // Defaults must not take the place of settings that may forbid something.
            if (appliedInputs == null) {
                throw e;
            }
            return List.of(e.getMessage() + "; the earlier settings stay in force");
        }
    }

    private synchronized List<String> reapply() {
        Inputs inputs = inputs();
        if (!inputs.equals(appliedInputs)) {
            List<String> odd = new ArrayList<>();
            Map<String, Map<String, Object>> wanted = new TreeMap<>();
            for (Path file : files) {
                inputs.schema()
                        .check(file, SettingsFile.read(file), odd::add)
                        .forEach((pid, values) -> wanted.computeIfAbsent(pid, _ -> new TreeMap<>())
                                .putAll(values));
            }
            apply(wanted);
            warnings = List.copyOf(odd);
            appliedInputs = inputs;
        }
        return warnings;
    }

    private Inputs inputs() {
        return new Inputs(files.stream().map(SettingsFile::text).toList(), new Schema(declarations.tables()));
    }

    private void apply(Map<String, Map<String, Object>> wanted) {
        if (wanted.equals(applied)) {
            return;
        }
        try {
            Set<String> pids = new TreeSet<>(applied.keySet());
            pids.addAll(wanted.keySet());
            for (String pid : pids) {
                Map<String, Object> values = wanted.getOrDefault(pid, Map.of());
                String[] factoryAndName = pid.split("~", 2);
                if (factoryAndName.length == 2 && !wanted.containsKey(pid)) {
                    admin.getFactoryConfiguration(factoryAndName[0], factoryAndName[1], "?")
                            .delete();
                } else if (!values.equals(applied.get(pid))) {
                    Configuration configuration = factoryAndName.length == 2
                            ? admin.getFactoryConfiguration(factoryAndName[0], factoryAndName[1], "?")
                            : admin.getConfiguration(pid, "?");
                    configuration.update(FrameworkUtil.asDictionary(values));
                }
            }
            applied = wanted;
            awaitDelivery();
        } catch (IOException e) {
            throw RametException.cannot("apply the settings", e);
        }
    }

    /** Changes reach components from one queue, so they all have once a further change has come round. */
    private void awaitDelivery() throws IOException {
        CompletableFuture<Boolean> delivered = new CompletableFuture<>();
        ServiceRegistration<ConfigurationListener> listener = context.registerService(
                ConfigurationListener.class,
                event -> {
                    if (event.getPid().equals(BARRIER_PID)) {
                        delivered.complete(true);
                    }
                },
                null);
        try {
            Configuration barrier = admin.getConfiguration(BARRIER_PID, "?");
            barrier.update(FrameworkUtil.asDictionary(Map.of()));
            delivered.completeOnTimeout(false, 30, TimeUnit.SECONDS).join();
        } finally {
            listener.unregister();
        }
    }
}
