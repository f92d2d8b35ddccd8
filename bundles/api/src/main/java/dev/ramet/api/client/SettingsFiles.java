package dev.ramet.api.client;

import java.util.List;
import org.osgi.annotation.versioning.ProviderType;

/** The settings files. A front end has them read before it makes something, as the command line does. */
@ProviderType
public interface SettingsFiles {
    /**
     * Applies them if they have changed, and returns what the user should be told about them. Wrong files leave the
     * earlier settings in force; if there were none, this throws.
     */
    List<String> refresh();
}
