package dev.ramet.topology.internal;

import dev.ramet.api.Caller;
import dev.ramet.api.Home;
import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.build.Builder;
import dev.ramet.api.exact.ExactMachines;
import dev.ramet.api.exact.ExactSnapshot;
import dev.ramet.api.group.CopySpec;
import dev.ramet.api.group.GroupInfo;
import dev.ramet.api.group.GroupSnapshotInfo;
import dev.ramet.api.group.GroupSpec;
import dev.ramet.api.group.Groups;
import dev.ramet.api.group.Lease;
import dev.ramet.api.image.ArtifactRegistry;
import dev.ramet.api.service.Images;
import dev.ramet.api.service.Networks;
import dev.ramet.api.service.Secrets;
import dev.ramet.api.service.Vms;
import dev.ramet.api.service.Volumes;
import dev.ramet.api.snapshot.ExportOptions;
import dev.ramet.api.snapshot.ImportOptions;
import dev.ramet.api.snapshot.Snapshots;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.support.Folders;
import dev.ramet.support.Undo;
import dev.ramet.support.service.Artifacts;
import dev.ramet.support.service.Envelopes;
import dev.ramet.support.service.MemberImports;
import dev.ramet.support.service.PodSnapshots;
import dev.ramet.support.service.SharedSnapshots;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceCardinality;
import org.osgi.service.component.annotations.ReferencePolicy;

/** Groups, as front ends see them. */
@Component(immediate = true)
public final class GroupService implements Groups, PodSnapshots {
    private final Parts parts;
    private final GroupSnapshots cuts;
    private final Copies copies;
    private final Archives archives;
    private final Images images;
    private final ExactMachines machines;
    private final Reaper reaper;
    private final SharedSnapshots shared;
    private final String release;

    @Reference(cardinality = ReferenceCardinality.OPTIONAL, policy = ReferencePolicy.DYNAMIC)
    private volatile @Nullable ArtifactRegistry registry;

    @Reference(cardinality = ReferenceCardinality.OPTIONAL, policy = ReferencePolicy.DYNAMIC)
    private volatile @Nullable Artifacts artifacts;

    @Reference(cardinality = ReferenceCardinality.OPTIONAL, policy = ReferencePolicy.DYNAMIC)
    private volatile @Nullable Builder builder;

    @Activate
    public GroupService(
            BundleContext context,
            @Reference SharedSnapshots shared,
            @Reference Home home,
            @Reference Vms vms,
            @Reference Snapshots snapshots,
            @Reference Networks networks,
            @Reference Volumes volumes,
            @Reference Images images,
            @Reference ExactMachines machines,
            @Reference Envelopes envelopes,
            @Reference Secrets secrets,
            @Reference MemberImports members)
            throws IOException {
        Path root = home.state().resolve("groups");
        this.shared = shared;
        release = context.getBundle().getVersion().toString();
        this.images = images;
        this.machines = machines;
        parts = new Parts(new Records<>(root, GroupRecord.FORMAT), vms, networks, volumes);
        cuts = new GroupSnapshots(new Records<>(root.resolve("snapshots"), CutRecord.FORMAT), snapshots, machines);
        copies = new Copies(parts, cuts, secrets);
        archives = new Archives(cuts, envelopes, members, root.resolve("scratch"));
        Folders.delete(archives.scratch());
        reaper = new Reaper(parts, cuts::sweep);
    }

    @Deactivate
    void close() {
        reaper.close();
    }

    @Override
    public GroupInfo up(GroupSpec spec, boolean awaitHealth, Duration timeout, Lease lease, Caller caller) {
        GroupRecord group = parts.records().holding(spec.name(), () -> {
            Project project = new Project(
                    parts.withFoundNetworks(spec), parts, new ServiceImages(spec, images, this::builder, caller));
            Startup startup = new Startup(
                    project.services(),
                    awaitHealth,
                    timeout,
                    parts.vms(),
                    new Caller(spec.directory(), caller.environment(), caller.progress()));
            return parts.find(spec.name())
                    .map(earlier -> new Update(parts, project, earlier).run(startup, lease))
                    .orElseGet(() -> new Launch(parts, project).run(startup, lease));
        });
        reaper.wake();
        return parts.describe(group);
    }

    @Override
    public List<GroupSpec.Service> plan(GroupSpec spec) {
        Layout.requireName(spec.name());
        Project project = new Project(
                spec,
                parts,
                new ServiceImages(
                        spec, images, this::builder, new Caller(spec.directory(), Map.of(), Progress.SILENT)));
        return new Layout(spec.networks(), project.members())
                .members().stream()
                        .map(member -> project.service(member.service()))
                        .toList();
    }

    @Override
    public void down(String name, @Nullable Duration grace, boolean withVolumes) {
        parts.records().hold(name, () -> {
            GroupRecord group = parts.get(name);
            parts.settleSuccessors(group);
            parts.requireAlone(group);
            // A group that was only ever to be temporary, such as a test's, has borrowed the volumes that it found.
            Parts.Doomed ownVolumes = group.term().isLimited() ? Parts.Doomed.MADE_VOLUMES : Parts.Doomed.ALL_VOLUMES;
            parts.remove(
                    parts.save(group.with(GroupInfo.Status.REMOVING)),
                    grace,
                    withVolumes ? ownVolumes : Parts.Doomed.NO_VOLUMES);
        });
    }

    @Override
    public GroupInfo get(String name) {
        return parts.describe(parts.get(name));
    }

    @Override
    public List<GroupInfo> list() {
        return parts.list().stream().map(parts::describe).toList();
    }

    @Override
    public String digest(GroupSpec spec, Caller caller) {
        return SpecDigest.of(spec, new ServiceImages(spec, images, this::builder, caller), parts.volumes());
    }

    @Override
    public GroupSnapshotInfo snapshot(String name, String tag) {
        return cuts.describe(parts.records().holding(name, () -> cuts.take(parts.get(name), tag, parts)));
    }

    @Override
    public List<GroupSnapshotInfo> snapshots() {
        return Stream.concat(cuts.list().stream(), machines.snapshots().stream().map(ExactSnapshot::info))
                .sorted(Comparator.comparing(GroupSnapshotInfo::name))
                .toList();
    }

    @Override
    public boolean hasSnapshot(String tag) {
        return machines.has(tag)
                || cuts.list().stream().anyMatch(cut -> cut.name().equals(tag));
    }

    @Override
    public void requireRestorable(String tag) {
        cuts.requireRestorable(cuts.get(tag), VmSpec.Backends.AUTO);
    }

    @Override
    public void removeSnapshot(String tag, boolean force) {
        if (machines.has(tag)) {
            machines.remove(tag);
            return;
        }
        cuts.records().hold(tag, () -> {
            CutRecord cut = cuts.get(tag);
            List<String> users = parts.records().list().stream()
                    .filter(group -> group.origin() != null
                            && group.origin().snapshotId().equals(cut.id()))
                    .map(GroupRecord::name)
                    .toList();
            if (!force && !users.isEmpty()) {
                throw RametException.conflict(
                        "the snapshot %s has copies (%s); take them down first, or use -f, after which they cannot be reset"
                                .formatted(tag, String.join(", ", users)));
            }
            cuts.discard(cut);
        });
    }

    @Override
    public List<GroupInfo> copy(String tag, CopySpec spec) {
        List<GroupRecord> made = copies.make(tag, spec);
        reaper.wake();
        return made.stream().map(parts::describe).toList();
    }

    @Override
    public GroupInfo reset(String name, @Nullable String tag) {
        return parts.describe(parts.records().holding(name, () -> copies.reset(parts.get(name), tag)));
    }

    @Override
    public void exportTo(String tag, Path file, ExportOptions options, Caller caller) {
        archives.write(tag, caller.directory().resolve(file), options, caller);
    }

    @Override
    public GroupSnapshotInfo importFrom(Path file, @Nullable String tag, ImportOptions options, Caller caller) {
        return archives.read(caller.directory().resolve(file), file.toString(), tag, options, caller);
    }

    @Override
    public void push(String tag, String reference, ExportOptions options, Caller caller) {
        try (Undo cleanUp = new Undo()) {
            ArtifactRegistry target = Artifacts.require(registry);
            Path file = archives.newFolder(cleanUp).resolve("archive");
            exportTo(tag, file, options, caller);
            target.push(file, Archives.MEDIA_TYPE, reference, caller);
        } catch (IOException e) {
            throw RametException.cannot("push " + tag, e);
        }
    }

    @Override
    public GroupSnapshotInfo pull(String reference, @Nullable String tag, ImportOptions options, Caller caller) {
        Optional.ofNullable(tag).ifPresent(cuts::requireFree);
        try (Undo cleanUp = new Undo()) {
            return archives.read(
                    Artifacts.require(registry)
                            .pull(reference, Archives.MEDIA_TYPE, archives.newFolder(cleanUp), caller),
                    reference,
                    tag,
                    options,
                    caller);
        } catch (IOException e) {
            throw RametException.cannot("pull " + reference, e);
        }
    }

    @Override
    public Fetched fetch(
            String reference, @Nullable Path cache, ImportOptions options, Undo afterwards, Caller caller) {
        return new PodFetcher(this, archives, shared, Artifacts.require(artifacts), release, caller)
                .fetch(reference, cache, options, afterwards);
    }

    @Override
    public CacheUsage trim(Path cache, long maxBytes) {
        try (NodeCache node = new NodeCache(cache)) {
            return node.trim(maxBytes);
        } catch (IOException e) {
            throw RametException.cannot("trim the cache " + cache, e);
        }
    }

    private Builder builder() {
        return Optional.ofNullable(builder)
                .orElseThrow(
                        () -> RametException.unavailable("no running bundle builds images; see \"ramet plugins\""));
    }
}
