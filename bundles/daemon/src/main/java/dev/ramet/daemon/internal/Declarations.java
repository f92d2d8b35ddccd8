package dev.ramet.daemon.internal;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleEvent;
import org.osgi.framework.SynchronousBundleListener;
import org.osgi.service.metatype.AttributeDefinition;
import org.osgi.service.metatype.MetaTypeInformation;
import org.osgi.service.metatype.MetaTypeService;
import org.osgi.service.metatype.ObjectClassDefinition;

/**
 * The tables of settings that the installed bundles declare. Reading a bundle's metatypes resolves it, and Felix fails an
 * update of that bundle which is under way in another thread. So they are read by the thread that has just resolved it.
 */
final class Declarations implements SynchronousBundleListener, AutoCloseable {
    static final String PID_PREFIX = "ramet.";

    /** Ends the name of a table that a user may have many of, each under a name of their choosing. */
    static final String ANY_NAME = ".NAME";

    private record Table(String name, Map<String, AttributeDefinition> keys) {}

    private final BundleContext context;
    private final MetaTypeService metatypes;
    private final Map<Bundle, List<Table>> declared = new ConcurrentHashMap<>();

    Declarations(BundleContext context, MetaTypeService metatypes) {
        this.context = context;
        this.metatypes = metatypes;
        context.addBundleListener(this);
        List.of(context.getBundles()).forEach(this::read);
    }

    @Override
    public void bundleChanged(BundleEvent event) {
        if (event.getType() == BundleEvent.RESOLVED) {
            read(event.getBundle());
        } else if (event.getType() == BundleEvent.UNINSTALLED) {
            declared.remove(event.getBundle());
        }
    }

    /** The keys of each table, by name. A bundle that is being updated keeps its tables meanwhile. */
    Map<String, Map<String, AttributeDefinition>> tables() {
        Map<String, Map<String, AttributeDefinition>> tables = new TreeMap<>();
        declared.values().forEach(own -> own.forEach(table -> tables.put(table.name(), table.keys())));
        return tables;
    }

    private void read(Bundle bundle) {
        // Asking the service would resolve each library, and list all its files.
        MetaTypeInformation information = bundle.getEntry(MetaTypeService.METATYPE_DOCUMENTS_LOCATION + "/") == null
                ? null
                : metatypes.getMetaTypeInformation(bundle);
        declared.put(
                bundle,
                information == null
                        ? List.of()
                        : Stream.concat(
                                        tablesOf(information, information.getPids(), ""),
                                        tablesOf(information, information.getFactoryPids(), ANY_NAME))
                                .toList());
    }

    private static Stream<Table> tablesOf(MetaTypeInformation information, String @Nullable [] pids, String suffix) {
        return Stream.of(pids == null ? new String[0] : pids)
                .filter(pid -> pid.startsWith(PID_PREFIX))
                .map(pid -> new Table(
                        pid.substring(PID_PREFIX.length()) + suffix,
                        keys(information.getObjectClassDefinition(pid, null))));
    }

    /** Component property types turn a method's underscores into dots. */
    private static Map<String, AttributeDefinition> keys(ObjectClassDefinition definition) {
        Map<String, AttributeDefinition> keys = new TreeMap<>();
        for (AttributeDefinition attribute : Objects.requireNonNullElse(
                definition.getAttributeDefinitions(ObjectClassDefinition.ALL), new AttributeDefinition[0])) {
            keys.put(attribute.getID().replace('.', '_').toLowerCase(Locale.ROOT), attribute);
        }
        return keys;
    }

    @Override
    public void close() {
        context.removeBundleListener(this);
    }
}
