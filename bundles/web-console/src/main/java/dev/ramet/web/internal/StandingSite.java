package dev.ramet.web.internal;

import dev.ramet.api.RametException;
import dev.ramet.support.Undo;
import dev.ramet.support.service.WebConsole;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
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
@Designate(ocd = StandingSite.Settings.class)
public final class StandingSite {
    private static final Logger LOG = System.getLogger(StandingSite.class.getName());

    /** The table {@code [web]}. */
    @ObjectClassDefinition
    public @interface Settings {
        String listen() default "";
    }

    private final Undo opened = new Undo();

    @Activate
    public StandingSite(Settings settings, @Reference WebConsole console) {
        try {
            if (!settings.listen().isEmpty()) {
                opened.add(console.open(settings.listen()));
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
