package dev.ramet.http.internal.v1;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.ramet.api.Caller;
import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.client.SettingsFiles;
import dev.ramet.api.group.CopySpec;
import dev.ramet.api.group.GroupInfo;
import dev.ramet.api.group.GroupSnapshotInfo;
import dev.ramet.api.group.GroupSpec;
import dev.ramet.api.group.Groups;
import dev.ramet.api.group.Lease;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.compose.ComposeFile;
import dev.ramet.compose.Isolation;
import dev.ramet.compose.ProjectOptions;
import dev.ramet.support.NameLocks;
import dev.ramet.support.Uninterruptible;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Groups and their snapshots. A Compose file can do anything that the owner can, so these are all the owner's. */
record GroupRoutes(Supplier<Groups> groups, SettingsFiles settings, NameLocks names) {
    private static final long MAX_GRACE_SECONDS = 3600;
    private static final int STEM_CHARACTERS = 30;
    private static final String KEY_ANNOTATION = "ramet.copy-key.v1";

    private record Project(@Nullable String directory, List<String> files, Map<String, String> environment) {
        Caller caller(Progress progress) {
            Path folder = pathOf(Bodies.required("directory", directory));
            if (!folder.isAbsolute()) {
                throw RametException.invalid("a project's directory must be absolute");
            }
            Map<String, String> variables = new HashMap<>(System.getenv());
            variables.putAll(environment);
            return new Caller(folder, variables, progress);
        }

        ComposeFile read(@Nullable String name, Caller caller) {
            return new ComposeFile(
                    new ProjectOptions(
                            files.stream().map(Project::pathOf).toList(), caller.directory(), List.of(), name),
                    caller);
        }

        private static Path pathOf(String text) {
            try {
                return Path.of(text);
            } catch (InvalidPathException e) {
                throw new RametException(
                        RametException.Kind.INVALID, "\"" + text + "\" is not a path that Ramet can open", e);
            }
        }
    }

    private record NewGroup(
            @Nullable Project project,
            @Nullable String snapshot,
            @Nullable String name,
            boolean isolated,
            @JsonProperty("wait") boolean awaitsHealth,
            @Nullable Integer ttlSeconds,
            @Nullable Integer ownerPid) {}

    private record NewGroupSnapshot(
            @Nullable String group, @Nullable String tag) {}

    private record View(
            String name,
            GroupInfo.Status status,
            @Nullable String snapshot,
            Instant created,
            @Nullable Instant expires,
            List<VmView> vms) {
        static View of(GroupInfo group) {
            return new View(
                    group.name(),
                    group.status(),
                    group.snapshot(),
                    group.created(),
                    group.expires(),
                    group.vms().stream().map(vm -> VmView.of(vm, null)).toList());
        }
    }

    void addTo(Routes routes) {
        routes.forOwner(
                "GET /groups?limit&after",
                call -> Page.reply(call, groups.get().list().stream(), GroupInfo::name, View::of));
        routes.forOwner("POST /groups", this::create);
        routes.forOwner(
                "GET /groups/{group}",
                call -> call.reply(200, View.of(groups.get().get(call.name()))));
        routes.forOwner("DELETE /groups/{group}?volumes&grace_seconds", call -> {
            groups.get()
                    .down(
                            call.name(),
                            call.number("grace_seconds", 0, MAX_GRACE_SECONDS)
                                    .map(Duration::ofSeconds)
                                    .orElse(null),
                            call.flag("volumes"));
            call.exchange().reply(204);
        });
        routes.forOwner(
                "POST /groups/{group}/reset",
                call -> call.reply(
                        200,
                        View.of(groups.get()
                                .reset(
                                        call.name(),
                                        call.body(VmRoutes.Reset.class).snapshot()))));
        routes.forOwner(
                "GET /group-snapshots?limit&after",
                call -> Page.reply(call, groups.get().snapshots().stream(), GroupSnapshotInfo::name, one -> one));
        routes.forOwner("POST /group-snapshots", call -> {
            NewGroupSnapshot asked = call.body(NewGroupSnapshot.class);
            call.reply(
                    201,
                    groups.get()
                            .snapshot(Bodies.required("group", asked.group()), Bodies.required("tag", asked.tag())));
        });
        routes.forOwner("DELETE /group-snapshots/{snapshot}?force", call -> {
            groups.get().removeSnapshot(call.name(), call.flag("force"));
            call.exchange().reply(204);
        });
        routes.forOwner("POST /group-snapshots/{snapshot}/verify", call -> {
            groups.get().requireRestorable(call.name());
            call.exchange().reply(204);
        });
        routes.forOwner("POST /project-digest", call -> {
            Project project = call.body(Project.class);
            Caller caller = project.caller(Progress.SILENT);
            call.reply(
                    200,
                    Map.of(
                            "digest",
                            groups.get().digest(project.read(null, caller).group("any"), caller)));
        });
    }

    private void create(Call call) throws IOException {
        NewGroup asked = call.body(NewGroup.class);
        if ((asked.project() == null) == (asked.snapshot() == null)) {
            throw RametException.invalid("give either a project or a snapshot");
        }
        settings.refresh();
        Lease lease = Bodies.lease(asked.ttlSeconds(), asked.ownerPid());
        call.replyCreated(progress -> View.of(
                asked.project() != null
                        ? start(asked.project(), asked, lease, progress)
                        : copy(requireNonNull(asked.snapshot()), asked.name(), lease, call)));
    }

    /** Starting a project again changes nothing, so this needs no key. */
    private GroupInfo start(Project project, NewGroup asked, Lease lease, Progress progress) {
        Caller caller = project.caller(progress);
        ComposeFile file = project.read(asked.name(), caller);
        GroupSpec spec = file.group(file.name(), List.of(), List.of());
        return groups.get()
                .up(
                        asked.isolated() ? Isolation.of(spec) : spec,
                        asked.awaitsHealth(),
                        CreateRoutes.HEALTH_TIMEOUT,
                        lease,
                        caller);
    }

    /** A retry finds its copy by the request's key. That is part of a generated name, and else an annotation of the copy's VMs. */
    private GroupInfo copy(String snapshot, @Nullable String askedName, Lease lease, Call call) {
        Optional<String> key = call.idempotencyKey();
        String name = askedName != null
                ? askedName
                : key.map(digest -> nameFor(snapshot, digest)).orElse(null);
        CopySpec spec = new CopySpec(
                1,
                name,
                PublishedPort.LOOPBACK,
                List.of(),
                VmSpec.Backends.AUTO,
                false,
                Map.of(),
                lease,
                List.of(),
                Map.of());
        try (NameLocks.Hold _ = names.take(key.stream().toList())) {
            Optional<GroupInfo> earlier = key.flatMap(digest -> groups.get().list().stream()
                    .filter(group -> group.name().equals(name)
                            && group.status() == GroupInfo.Status.UP
                            && snapshot.equals(group.snapshot()))
                    .filter(group -> askedName == null
                            || vmsOf(group, call)
                                    .anyMatch(vm -> digest.equals(
                                            vm.spec().annotations().get(KEY_ANNOTATION))))
                    .findFirst());
            if (earlier.isPresent()) {
                return earlier.get();
            }
            GroupInfo made = groups.get().copy(snapshot, spec).getFirst();
            if (askedName != null && key.isPresent()) {
                // A lost connection interrupts this thread, and that is when a client tries again.
                Uninterruptible.run(() ->
                        vmsOf(made, call).forEach(vm -> vm.annotate(Map.of(KEY_ANNOTATION, key.get()))));
            }
            return made;
        }
    }

    private static String nameFor(String snapshot, String key) {
        return snapshot.substring(0, Math.min(snapshot.length(), STEM_CHARACTERS))
                        .replaceAll("[^a-zA-Z0-9]", "-") + "-" + key.substring(0, 12);
    }

    private static Stream<Vm> vmsOf(GroupInfo group, Call call) {
        return group.vms().stream().map(vm -> call.tenant().vm(vm.id()));
    }
}
