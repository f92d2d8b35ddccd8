package dev.ramet.volume.fuse.internal;

import dev.ramet.api.volume.ShareSite;
import dev.ramet.volume.fuse.internal.view.View;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** The views that are open: each once, for as long as any share uses it. */
final class Views {
    private final Map<Path, View> open = new HashMap<>();

    synchronized View join(ShareSite.View place, View.User user) throws IOException {
        View view = open.get(place.folder());
        if (view == null) {
            view = new View(place.folder());
            open.put(place.folder(), view);
        }
        view.join(user, place.key());
        return view;
    }

    synchronized void leave(View view, View.User user) {
        if (!view.leave(user)) {
            open.values().remove(view);
            view.close();
        }
    }
}
