package dev.ramet.topology.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.Caller;
import dev.ramet.api.RametException;
import dev.ramet.api.group.Groups;
import dev.ramet.api.snapshot.ImportOptions;
import dev.ramet.oci.ImageName;
import dev.ramet.support.Cancellation;
import dev.ramet.support.Digests;
import dev.ramet.support.Undo;
import dev.ramet.support.service.Artifacts;
import dev.ramet.support.service.PodSnapshots;
import dev.ramet.support.service.PodSnapshots.Fetched;
import dev.ramet.support.service.SharedSnapshots;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Fetches one snapshot for a pod.
 *
 * @param release Ramet's own. It is part of an entry's key, so that no release reads what another has stored in a node's cache
 */
record PodFetcher(
        Groups groups, Archives archives, SharedSnapshots shared, Artifacts registry, String release, Caller caller) {
    private static final String SINGLE = "single";
    private static final String EXACT = "exact";
    private static final String RECORD = "group.json";
    private static final String MEMBERS = "members";

    Fetched fetch(String reference, @Nullable Path cache, ImportOptions options, Undo afterwards) {
        String pinned = ImageName.parse(reference).flatMap(ImageName::digest).isPresent()
                ? reference
                : find(reference).pinned();
        String key = Digests.hex(Digests.of((release + pinned.substring(pinned.indexOf('@'))).getBytes(UTF_8)))
                .substring(0, NodeCache.KEY_DIGITS);
        String tag = PodSnapshots.TAGS + key.substring(0, 12);
        // A container that is started again may find its last run's, whose files the cache has dropped since.
        remove(tag);
        Undo locks = new Undo();
        afterwards.add(locks);
        afterwards.add(() -> remove(tag));
        if (cache != null
                && options.identities().isEmpty()
                && !archives.envelopes().demandsSigner(options)) {
            try {
                NodeCache node = new NodeCache(cache);
                locks.add(node);
                Path entry = node.use(key, draft -> deposit(pull(pinned, tag, options), draft));
                remove(tag);
                return borrow(entry, tag);
            } catch (IOException e) {
                RametException failure = RametException.cannot("use the node's cache " + cache, e);
                Cancellation.rethrowIfCancelled(failure);
                caller.progress().notice("This pod keeps a copy of its own: " + failure.getMessage());
            }
        }
        return has(tag) ? describe(tag) : pull(pinned, tag, options);
    }

    private Artifacts.Artifact find(String reference) {
        return registry.find(reference, caller)
                .orElseThrow(
                        () -> RametException.notFound("the registry has no " + reference + "; check its name and tag"));
    }

    private Fetched pull(String pinned, String tag, ImportOptions options) {
        if (find(pinned).type().equals(Archives.MEDIA_TYPE)) {
            groups.pull(pinned, tag, options, caller);
        } else {
            archives.cuts().snapshots().pull(pinned, tag, options, caller);
        }
        return describe(tag);
    }

    private void deposit(Fetched snapshot, Path entry) throws IOException {
        switch (snapshot) {
            case Fetched.Single(String tag) -> shared.deposit(tag, entry.resolve(SINGLE));
            case Fetched.Exact(String tag) -> archives.cuts().machines().deposit(tag, entry.resolve(EXACT));
            case Fetched.Group group -> {
                CutRecord cut = archives.cuts().get(group.tag());
                CutRecord.FORMAT.write(entry.resolve(RECORD), cut);
                for (String part : cut.parts()) {
                    shared.deposit(part, entry.resolve(MEMBERS).resolve(part));
                }
            }
        }
    }

    private Fetched borrow(Path entry, String tag) {
        if (Files.exists(entry.resolve(SINGLE))) {
            shared.borrow(entry.resolve(SINGLE));
        } else if (Files.exists(entry.resolve(EXACT))) {
            archives.cuts().machines().borrow(entry.resolve(EXACT));
        } else {
            CutRecord stored = CutRecord.FORMAT.read(entry.resolve(RECORD));
            CutRecord cut = CutRecord.begin(tag, stored.group(), stored.layout());
            archives.cuts()
                    .add(
                            cut,
                            () -> cut.parts()
                                    .forEach(part ->
                                            shared.borrow(entry.resolve(MEMBERS).resolve(part))));
        }
        return describe(tag);
    }

    private Fetched describe(String tag) {
        if (archives.cuts().machines().has(tag)) {
            return new Fetched.Exact(tag);
        }
        return groups.hasSnapshot(tag)
                ? new Fetched.Group(
                        tag, archives.cuts().describe(archives.cuts().get(tag)).services())
                : new Fetched.Single(tag);
    }

    private boolean has(String tag) {
        return groups.hasSnapshot(tag) || shared.exists(tag);
    }

    private void remove(String tag) {
        if (groups.hasSnapshot(tag)) {
            groups.removeSnapshot(tag, true);
        } else if (shared.exists(tag)) {
            archives.cuts().snapshots().remove(tag, true);
        }
    }
}
