package dev.ramet.simulation.internal.run;

import dev.ramet.support.RawText;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** What the services tried to reach beyond each other and the fake world. */
public final class Undeclared {
    static final String PROPERTY = "undeclared-host";
    private static final int MAX_KEPT = 20;

    private final Set<String> found = new LinkedHashSet<>();

    public synchronized void add(String service, String target) {
        if (found.size() < MAX_KEPT) {
            found.add(service + " called an undeclared host: " + RawText.tame(target));
        }
    }

    public synchronized List<String> all() {
        return List.copyOf(found);
    }
}
