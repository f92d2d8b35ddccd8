package dev.ramet.core.internal.snapshot;

import dev.ramet.api.RametException;
import dev.ramet.core.internal.folder.CapturedShares;
import dev.ramet.core.internal.folder.ShareViews;
import dev.ramet.core.internal.host.Backends;
import dev.ramet.core.internal.model.Names;
import dev.ramet.core.internal.volume.Mounts;
import dev.ramet.support.Folders;
import dev.ramet.support.NameLocks;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Gives clones their private views of a snapshot's shares. */
record CloneViews(SnapshotStore store, Backends backends) {
    private static final String LATEST = "latest-capture";
    private static final NameLocks CAPTURING = new NameLocks();

    /** Whether it was stored by Ramet 0.1.0, and so has writable shares without their content. */
    static boolean lacksContent(Manifest manifest) {
        return !manifest.digests().containsKey(CapturedShares.FILE)
                && manifest.resolved().mounts().stream().anyMatch(CapturedShares::isPrivateInClones);
    }

    void populate(Manifest manifest, Path snapshot, Path clone) throws IOException {
        if (lacksContent(manifest)) {
            ShareSet set =
                    ShareSet.onHost(List.of(manifest.resolved().mounts())).getFirst();
            Mounts.requireInPlace(set.slots().stream().map(ShareSet.Slot::mount).toList());
            ShareViews.create(clone, set.recordOf(0, ""), view -> captureNow(set, manifest, view));
        } else if (manifest.digests().containsKey(CapturedShares.FILE)) {
            ShareViews.create(
                    clone,
                    CapturedShares.in(snapshot).orElseThrow(),
                    view -> CapturedShares.linkContent(snapshot, view));
        }
    }

    /** Joins up the views of the members of one copy that had files in common. Their folders have been populated. */
    void share(List<Manifest> manifests, List<Path> clones) throws IOException {
        Map<String, List<Integer>> together = new HashMap<>();
        for (int member = 0; member < clones.size(); member++) {
            Optional<CapturedShares> captured = CapturedShares.in(clones.get(member));
            if (captured.isPresent()) {
                together.computeIfAbsent(captured.get().id(), _ -> new ArrayList<>())
                        .add(member);
            }
        }
        together.values().removeIf(members -> members.size() < 2);
        for (List<Integer> members : together.values()) {
            String id = Names.newId();
            for (int member : members) {
                ShareViews.join(
                        clones.get(member),
                        CapturedShares.in(clones.get(member)).orElseThrow(),
                        id,
                        view -> store.use(
                                manifests.get(member), snapshot -> CapturedShares.linkContent(snapshot, view)));
            }
        }
        if (manifests.stream().anyMatch(CloneViews::lacksContent)) {
            for (ShareSet set : ShareSet.onHost(manifests.stream()
                    .map(manifest -> manifest.resolved().mounts())
                    .toList())) {
                for (int member : set.members().size() > 1 ? set.members() : List.<Integer>of()) {
                    ShareViews.join(
                            clones.get(member),
                            set.recordOf(member, ""),
                            set.id(),
                            view -> captureNow(set, manifests.get(member), view));
                }
            }
        }
    }

    /** The snapshot's notes keep the latest such capture, so that its clones need not each store the folder. */
    private void captureNow(ShareSet set, Manifest manifest, Path view) {
        Path latest = store.notesOf(manifest).resolve(LATEST);
        try (NameLocks.Hold _ = CAPTURING.take(List.of(manifest.id()));
                Undo cleanUp = new Undo()) {
            CapturedShares.linkContent(latest, view);
            set.driver(backends).capture(set.mounts(), view);
            Path draft = store.newDraft(cleanUp);
            CapturedShares.linkContent(view, draft);
            if (Files.exists(latest)) {
                Files.move(latest, store.newDraft(cleanUp).resolve(LATEST));
            }
            Folders.publish(draft, latest);

        } catch (IOException e) {
            throw RametException.cannot("copy the shared folders of " + manifest.name(), e);
        }
    }
}
