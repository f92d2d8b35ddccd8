package dev.ramet.builder.buildah.internal;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ramet.api.Availability;
import dev.ramet.api.Caller;
import dev.ramet.api.Home;
import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.build.Builder;
import dev.ramet.api.image.BuildSpec;
import dev.ramet.api.image.Image;
import dev.ramet.api.service.Images;
import dev.ramet.api.vm.Vm;
import dev.ramet.oci.ImageName;
import dev.ramet.oci.Subprocess;
import dev.ramet.support.Digests;
import dev.ramet.support.Folders;
import dev.ramet.support.Json;
import dev.ramet.support.RawText;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.stream.Collectors;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Builds with Buildah, whose commands run in containers of the host. Its store, in the home, is the cache of layers. */
@Component
public final class BuildahBuilder implements Builder {
    private interface Work<T> {
        T with(Buildah buildah, StoreBridge bridge) throws IOException;
    }

    private final Path folder;
    private final Path scratch;
    private final Images images;
    /** Held for writing while the cache is cleared. */
    private final ReadWriteLock cache = new ReentrantReadWriteLock();

    @Activate
    public BuildahBuilder(@Reference Home home, @Reference Images images) throws IOException {
        this.images = images;
        folder = home.state().resolve("build/cache");
        scratch = folder.resolveSibling("scratch");
        Folders.delete(scratch);
    }

    @Override
    public String name() {
        return "buildah";
    }

    @Override
    public Availability availability() {
        return Buildah.TOOL.availability();
    }

    @Override
    public Image build(BuildSpec spec, Caller caller) {
        spec.tags().forEach(BuildahBuilder::requireTag);
        return named(spec.tags(), run("build the image", caller, (buildah, bridge) -> {
            BuildCommand command = new BuildCommand(buildah, spec);
            bridge.offerThoseIn(command.mentions());
            return bridge.fetch(command.run(), spec.tags());
        }));
    }

    @Override
    public Image commit(Vm vm, List<String> tags, List<String> changes, String author, String message, Caller caller) {
        tags.forEach(BuildahBuilder::requireTag);
        for (String change : changes) {
            if (!change.matches(
                    "(?i)(CMD|ENTRYPOINT|ENV|EXPOSE|HEALTHCHECK|LABEL|ONBUILD|STOPSIGNAL|USER|VOLUME|WORKDIR)[ =].*")) {
                throw RametException.invalid(
                        "\"" + change + "\" is not an instruction that a commit can apply, such as CMD or ENV");
            }
        }
        return named(tags, run("commit " + vm.info().name(), caller, (buildah, bridge) -> {
            Path layer = buildah.scratch().resolve("layer");
            vm.exportFiles(tar -> Files.copy(tar, layer));
            Optional<Image> base = images.list().stream()
                    .filter(image -> image.id().equals(vm.info().imageId()))
                    .findFirst();
            ObjectNode inherited = (ObjectNode) Json.MAPPER.readTree(
                    base.map(image -> images.details(image).configuration()).orElse("{}"));
            Path flat = FlatImage.write(
                    buildah.scratch().resolve("flat"),
                    CommittedImage.configuration(vm.spec(), inherited, author),
                    List.of(layer),
                    message);
            if (changes.isEmpty()) {
                return images.load(flat, tags, caller).getFirst();
            }
            String dockerfile = changes.stream()
                    .map(change -> change.replaceFirst("^(\\w+)=", "$1 "))
                    .collect(Collectors.joining(
                            "\n", "FROM " + buildah.run("pull", "--quiet", "--", "dir:" + flat) + "\n", "\n"));
            Path empty = Files.createDirectory(buildah.scratch().resolve("context"));
            return bridge.fetch(
                    new BuildCommand(buildah, BuildSpec.of(empty.toString()).withInline(dockerfile)).run(), tags);
        }));
    }

    @Override
    public void save(List<String> namesOrIds, OutputStream archive, Caller caller) {
        run("save the images", caller, (buildah, bridge) -> {
            Map<Path, Set<String>> unpacked = new LinkedHashMap<>();
            for (String asked : namesOrIds) {
                Image image = images.get(asked);
                unpacked.computeIfAbsent(bridge.unpack(bridge.idOf(image)), _ -> new TreeSet<>())
                        .addAll(nameOf(image, asked).stream().toList());
            }
            SavedImages.write(unpacked, archive);
            return archive;
        });
    }

    /** Empty for an image that was asked for by its id or digest. A name such as "db" may begin an id too. */
    private static Optional<String> nameOf(Image image, String asked) {
        boolean beginsId =
                image.id().startsWith(asked) || Digests.hex(image.id()).startsWith(asked);
        return ImageName.parse(asked)
                .filter(name -> name.digest().isEmpty())
                .map(ImageName::toString)
                .filter(name -> !beginsId || image.names().contains(name));
    }

    @Override
    public String push(String nameOrId, String reference, Caller caller) {
        Image image = images.get(nameOrId);
        ImageName target = ImageName.parseRemote(reference)
                .orElseThrow(() -> RametException.invalid(
                        "\"" + reference + "\" is not a reference to a registry, such as registry.example/team/app:1"));
        return run("push " + target, caller, (buildah, bridge) -> {
            Path digest = buildah.scratch().resolve("digest");
            caller.progress().notice("Pushing " + target);
            buildah.run(
                    "push",
                    "--quiet",
                    Buildah.certificateOption(target.registry()),
                    "--digestfile=" + digest,
                    "--",
                    bridge.idOf(image),
                    "docker://" + target);
            return Files.readString(digest).strip();
        });
    }

    @Override
    public void login(String registry, String user, String password, Caller caller) {
        run("log in to " + registry, caller, (buildah, _) -> {
            try (Subprocess login = Subprocess.start(buildah.command(List.of(
                    "login",
                    Buildah.certificateOption(registry),
                    "--username=" + user,
                    "--password-stdin",
                    "--",
                    registry)))) {
                try (OutputStream input = login.input()) {
                    input.write(RawText.encode(password));
                }
                return login.finish();
            }
        });
    }

    @Override
    public void logout(String registry, Caller caller) {
        run("log out of " + registry, caller, (buildah, _) -> buildah.run("logout", "--", registry));
    }

    @Override
    public long cacheBytes() {
        return !Files.exists(folder.resolve("storage"))
                ? 0
                : run(
                        "measure the build cache",
                        ownCaller(),
                        (buildah, _) -> Long.parseLong(
                                buildah.runAsOwner("du", "--summarize", "--block-size=1", folder.toString())
                                        .split("\\s", 2)[0]));
    }

    @Override
    public void clearCache() {
        if (!cache.writeLock().tryLock()) {
            throw RametException.conflict("a build is using the cache; clear it once that has ended");
        }
        try {
            if (Files.exists(folder.resolve("storage"))) {

                run(
                        "clear the build cache",
                        ownCaller(),
                        (buildah, _) -> buildah.runAsOwner("rm", "-rf", "--", folder.toString()));
            }
        } finally {
            cache.writeLock().unlock();
        }
    }

    private <T> T run(String action, Caller caller, Work<T> work) {
        cache.readLock().lock();
        try (Undo cleanUp = new Undo()) {
            Path own = Folders.temporary(scratch, "", cleanUp);
            Buildah buildah = new Buildah(folder, own, caller);
            return work.with(buildah, new StoreBridge(buildah, images));
        } catch (IOException e) {
            throw RametException.cannot(action, e);
        } finally {
            cache.readLock().unlock();
        }
    }

    private Image named(List<String> tags, Image image) {
        tags.forEach(tag -> images.tag(image.id(), tag));
        return images.get(image.id());
    }

    private Caller ownCaller() {
        return new Caller(scratch, System.getenv(), Progress.SILENT);
    }

    /** Refuses a bad tag before the build, which may take long. */
    private static void requireTag(String tag) {
        if (ImageName.parse(tag).filter(name -> name.digest().isEmpty()).isEmpty()) {
            throw RametException.invalid("\"" + tag + "\" cannot be an image's name; use one such as app:1.0");
        }
    }
}
