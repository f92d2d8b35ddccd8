package dev.ramet.http.internal.server;

import dev.ramet.api.RametException;
import dev.ramet.support.Undo;
import dev.ramet.support.service.HttpServers;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.ConfigurationPolicy;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.metatype.annotations.Designate;
import org.osgi.service.metatype.annotations.ObjectClassDefinition;

/** The site that the settings ask for, which lasts as long as the daemon. */
@Component(
        service = {},
        configurationPid = "ramet.web",
        configurationPolicy = ConfigurationPolicy.REQUIRE)
@Designate(ocd = ConfiguredSite.Settings.class)
public final class ConfiguredSite {
    private static final Logger LOG = System.getLogger(ConfiguredSite.class.getName());

    /** The table {@code [web]}. */
    @ObjectClassDefinition
    public @interface Settings {
        String listen() default "";

        String tls_certificate() default "";

        String tls_key() default "";
    }

    private final Undo opened = new Undo();

    @Activate
    public ConfiguredSite(Settings settings, @Reference HttpServers servers) {
        try {
            if (!settings.listen().isEmpty()) {
                opened.add(servers.open(
                        settings.listen(),
                        HttpServers.Tls.of(settings.tls_certificate(), settings.tls_key(), Path::of)));
            }
        } catch (RametException e) {
            LOG.log(Level.ERROR, "[web] listen: " + e.getMessage());
        }
    }

    @Deactivate
    void close() {
        opened.close();
    }
}
