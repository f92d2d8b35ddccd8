package dev.ramet.core.internal.snapshot;

import dev.ramet.api.Caller;
import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.hypervisor.Accelerator;
import dev.ramet.api.network.Destination;
import dev.ramet.api.network.Egress;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.snapshot.ExportOptions;
import dev.ramet.api.snapshot.ImportOptions;
import dev.ramet.api.snapshot.SnapshotInfo;
import dev.ramet.api.storage.Disk;
import dev.ramet.api.storage.DiskFormat;
import dev.ramet.api.vm.Quota;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.core.internal.folder.CarriedGuest;
import dev.ramet.core.internal.host.Backends;
import dev.ramet.core.internal.model.Drives;
import dev.ramet.core.internal.model.ImageFiles;
import dev.ramet.core.internal.model.Names;
import dev.ramet.core.internal.model.ResolvedSpec;
import dev.ramet.core.internal.model.SpecResolver;
import dev.ramet.linux.SparseFiles;
import dev.ramet.support.Folders;
import dev.ramet.support.Undo;
import dev.ramet.support.service.Envelopes;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Moves snapshots between homes, through files. */
record Transfers(SnapshotStore store, Backends backends, Envelopes envelopes) {
    /** Replaces some of the links to a snapshot's files in a folder, and describes the result. */
    interface Filter {
        Manifest apply(Manifest manifest, Path folder) throws IOException;
    }

    /** The archive appears by a rename, so a file of that name is either whole or as it was. */
    void exportTo(Manifest stored, Filter filter, Path file, ExportOptions options, Caller caller) {
        try {
            envelopes.write(file, options, caller, out -> pack(stored, filter, out, caller.progress()));
        } catch (IOException e) {
            throw RametException.cannot("export the snapshot " + stored.name(), e);
        }
    }

    private void pack(Manifest stored, Filter filter, OutputStream out, Progress progress) throws IOException {
        try (Undo cleanUp = new Undo()) {
            Path folder = store.newDraft(cleanUp);
            store.use(stored, snapshot -> {
                for (String name : stored.digests().keySet()) {
                    Folders.linkOrCopy(snapshot.resolve(name), folder.resolve(name));
                }
                return folder;
            });
            TravellingShares.requireAllCaptured(stored.resolved(), folder);
            Manifest manifest = filter.apply(stored, folder);
            Map<String, String> digests = new TreeMap<>(manifest.digests());
            new TravellingShares(backends).repack(folder, store.newDraft(cleanUp), digests);
            if (!digests.keySet().containsAll(CarriedGuest.FILES)) {
                VmSpec.Machine used = manifest.resolved().machine();
                CarriedGuest.put(
                        manifest.accelerator() == Accelerator.NATIVE
                                ? backends.guestFor(backends.hypervisorOf(used), used, progress)
                                : backends.profileFor(used).prepare(progress),
                        folder);
                for (String name : CarriedGuest.FILES) {
                    digests.put(name, store.digests.ofUnchanging(folder.resolve(name)));
                }
            }
            Manifest.FORMAT.writeVolatile(
                    folder.resolve(Manifest.FILE),
                    manifest.copyAs(
                            manifest.name(),
                            SnapshotInfo.Origin.USER,
                            TravellingShares.withoutPaths(manifest.resolved()),
                            manifest.diskBytes(),
                            digests));
            SnapshotArchive.write(folder, out, "Exporting " + manifest.name(), progress);
        }
    }

    Manifest importFrom(Path file, String shownAs, @Nullable String tag, ImportOptions options, Caller caller) {
        Optional.ofNullable(tag).ifPresent(store::requireFree);
        try (Undo cleanUp = new Undo()) {
            return unpack(
                    envelopes.open(file, store.newDraft(cleanUp), options, caller), shownAs, tag, caller.progress());
        } catch (IOException e) {
            throw RametException.cannot("import " + shownAs, e);
        }
    }

    /** For an archive that is out of its envelope. */
    Manifest unpack(Path file, String shownAs, @Nullable String tag, Progress progress) {
        try (Undo cleanUp = new Undo()) {
            // After a crash a draft is swept as a VM's folder is, so a stranger's files must not lie in it directly.
            Path draft = Files.createDirectory(store.newDraft(cleanUp).resolve("unpacked"));
            SnapshotArchive.read(file, draft, "Importing " + shownAs, progress);
            Manifest manifest = admit(draft, tag);
            store.requireFree(manifest.name());
            store.publish(draft, manifest);
            return manifest;
        } catch (IOException e) {
            throw RametException.cannot("import " + shownAs, e);
        }
    }

    /** Whoever made the archive chose every word of its manifest. */
    private Manifest admit(Path draft, @Nullable String tag) throws IOException {
        Path manifestFile = draft.resolve(Manifest.FILE);
        if (!Files.exists(manifestFile) || Files.size(manifestFile) > Manifest.MAX_BYTES) {
            throw new IOException("it has no manifest of a sane size");
        }
        Manifest sent = Manifest.FORMAT.read(manifestFile);
        Files.delete(manifestFile);
        Map<String, String> found = new TreeMap<>();
        long bytes = 0;
        for (Path file : Folders.list(draft)) {
            found.put(String.valueOf(file.getFileName()), FileDigests.of(file));
            bytes += Manifest.isBorrowed(file) ? 0 : SparseFiles.allocatedBytes(file);
        }
        List<Disk.Layer> layers = sent.disk().layers();
        List<String> needed = Stream.of(
                        List.of(ImageFiles.LOWEST),
                        CarriedGuest.FILES,
                        sent.machineFiles(),
                        new TravellingShares(backends).admit(sent.resolved(), draft, found.keySet()),
                        new Drives(draft, sent.resolved().mounts())
                                .all().stream()
                                        .flatMap(drive -> drive.disk().layers().stream())
                                        .map(Disk.Layer::file)
                                        .toList(),
                        layers.stream().map(Disk.Layer::file).toList())
                .flatMap(List::stream)
                .sorted()
                .toList();
        if (!found.equals(sent.digests())
                || SnapshotFiles.namesAReservedFile(sent)
                || !needed.equals(List.copyOf(found.keySet()))
                || layers.isEmpty()
                || Files.size(draft.resolve(layers.getFirst().file()))
                        != sent.disk().bytes()) {
            throw new IOException("its files are not those that its manifest lists");
        }
        for (String name : CarriedGuest.FILES) {
            // The boot probe has its VMM read them from here.
            Files.setPosixFilePermissions(draft.resolve(name), PosixFilePermissions.fromString("r--r--r--"));
        }
        // Whoever made it does not get to pick this host's GPUs either, nor the tenant of its clones.
        ResolvedSpec resolved = TravellingShares.withoutPaths(sent.resolved())
                .withoutWantedGpus()
                .withoutLabels(VmSpec.REQUEST_LABELS);
        SpecResolver.machine(
                resolved.machine(), Quota.NONE, backends.defaultMachine(resolved.machine(), Accelerator.KVM));
        VmSpec.Backends used = resolved.backends();
        // Any storage can take a single raw layer. Options are dropped, since a plug-in trusts them as the user's own.
        String storage = layers.size() == 1 && layers.getFirst().format() == DiskFormat.RAW
                ? backends.storages().choose(VmSpec.Backends.AUTO).name()
                : used.storage();
        return sent.copyAs(
                Names.requireValid(tag == null ? sent.name() : tag),
                SnapshotInfo.Origin.USER,
                resolved.withBackends(used.withStorage(storage).withOptions(List.of()))
                        .change(spec -> spec.withNetwork(withoutWaysIntoTheHost(spec.network()))),
                bytes,
                found);
    }

    /** Whoever made the file does not get to open this host's loopback or its metadata service, nor to use its secrets. */
    private static NetworkSpec withoutWaysIntoTheHost(NetworkSpec sent) {
        List<Destination> allowed = sent.egress().allowed().stream()
                .filter(rule -> sent.egress().deny() && !rule.opensLinkLocal())
                .toList();
        return sent.forClones()
                .withoutHostPorts()
                .withProxies(List.of())
                .withSecrets(sent.secrets().stream().map(use -> use.naming("")).toList())
                .withEgress(Egress.of(sent.egress().policy(), allowed));
    }
}
