package dev.ramet.image.store.internal;

import dev.ramet.api.Architecture;
import dev.ramet.api.Availability;
import dev.ramet.api.Caller;
import dev.ramet.api.Home;
import dev.ramet.api.RametException;
import dev.ramet.api.image.Image;
import dev.ramet.api.image.ImageOffer;
import dev.ramet.api.image.ImageSource;
import dev.ramet.api.image.PullPolicy;
import dev.ramet.api.service.Event;
import dev.ramet.api.service.Events;
import dev.ramet.api.service.ImageDetails;
import dev.ramet.api.service.Images;
import dev.ramet.oci.ImageName;
import dev.ramet.support.Cancellation;
import dev.ramet.support.Folders;
import dev.ramet.support.NameLocks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Constants;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceCardinality;
import org.osgi.service.component.annotations.ReferencePolicy;

/** Decides what a reference means: a path, a stored name or id, or something for a source to fetch. */
@Component(service = Images.class, immediate = true)
public final class ImageStore implements Images, AutoCloseable {
    private static final Pattern FULL_ID = Pattern.compile("sha256:.*|[0-9a-f]{64}");

    private final Sources sources = new Sources();
    private final NameLocks locks = new NameLocks();
    private final Workers workers = new Workers();
    private final Path scratchRoot;
    private final Catalog catalog;
    private final Importer importer;

    @Reference(cardinality = ReferenceCardinality.OPTIONAL, policy = ReferencePolicy.DYNAMIC)
    private volatile @Nullable Events events;

    @Activate
    public ImageStore(@Reference Home home) throws IOException {
        Path folder = home.state().resolve("images");
        scratchRoot = folder.resolve("scratch");
        catalog = new Catalog(folder);
        catalog.recover(Files.createDirectories(scratchRoot));
        Folders.delete(scratchRoot);
        Files.createDirectories(scratchRoot);
        importer = new Importer(catalog, locks, scratchRoot);
    }

    @Deactivate
    @Override
    public void close() {
        workers.close();
    }

    @Reference(cardinality = ReferenceCardinality.MULTIPLE, policy = ReferencePolicy.DYNAMIC)
    public void addSource(ImageSource source, Map<String, Object> properties) {
        sources.add(source, properties.get(Constants.SERVICE_RANKING) instanceof Integer ranking ? ranking : 0);
    }

    public void removeSource(ImageSource source) {
        sources.remove(source);
    }

    @Override
    public Image resolve(String reference, Caller caller) {
        return resolve(reference, Architecture.HOST, caller);
    }

    @Override
    public Image resolve(String reference, PullPolicy policy, Architecture architecture, Caller caller) {
        try {
            return switch (policy) {
                case MISSING -> resolve(reference, architecture, caller);
                case ALWAYS, NEWER -> pull(reference, architecture, caller);
                // What is read from this host is not pulled.
                case NEVER ->
                    PathReference.parse(reference, caller.directory()).isPresent()
                                    || sources.claim(reference)
                                            .filter(claim -> claim.source().isLocal())
                                            .isPresent()
                            ? resolve(reference, architecture, caller)
                            : workers.run(
                                    "get the image " + reference,
                                    () -> requireFitting(
                                            stored(reference, architecture).orElseThrow(() -> notStored(reference)),
                                            architecture));
            };
        } catch (RametException e) {
            Cancellation.rethrowIfCancelled(e);
            if (policy != PullPolicy.NEWER) {
                throw e;
            }
            return resolve(reference, architecture, caller);
        }
    }

    private Image resolve(String reference, Architecture architecture, Caller caller) {
        return workers.run("get the image " + reference, () -> {
            Optional<Name> name = storedName(reference, architecture);
            // What a source has supplied for the other architecture, it may have for this one too.
            if (PathReference.parse(reference, caller.directory()).isPresent()
                    || name.filter(found -> found.architecture() != architecture
                                    && !found.source().isEmpty())
                            .isPresent()) {
                return fetch(reference, architecture, caller);
            }
            Optional<Image> image = name.isPresent() ? refresh(name.get(), caller) : Optional.empty();
            if (image.isPresent()) {
                return image.get();
            }
            image = stored(reference, architecture);
            return image.isPresent()
                    ? requireFitting(image.get(), architecture)
                    : fetch(reference, architecture, caller);
        });
    }

    private Image requireFitting(Image image, Architecture architecture) throws IOException {
        catalog.configuration(image.id()).require(architecture);
        return image;
    }

    @Override
    public Image pull(String reference, Caller caller) {
        return pull(reference, Architecture.HOST, caller);
    }

    private Image pull(String reference, Architecture architecture, Caller caller) {
        return announce(
                "pull", reference, workers.run("pull " + reference, () -> fetch(reference, architecture, caller)));
    }

    @Override
    public List<Image> load(Path archive, List<String> tags, Caller caller) {
        List<ImageName> names = tags.stream().map(this::parseTag).toList();
        List<Image> loaded = workers.run(
                "load " + archive,
                () -> importer.everythingIn(caller.directory().resolve(archive), names, caller.progress()));
        loaded.forEach(image -> announce("load", image.id(), image));
        return loaded;
    }

    @Override
    public List<Image> list() {
        try {
            return catalog.list();
        } catch (IOException e) {
            throw RametException.cannot("list the images", e);
        }
    }

    @Override
    public Image get(String nameOrId) {
        try {
            return stored(nameOrId, Architecture.HOST).orElseThrow(() -> notStored(nameOrId));
        } catch (IOException e) {
            throw RametException.cannot("read the image " + nameOrId, e);
        }
    }

    @Override
    public ImageDetails details(Image image) {
        try {
            return catalog.details(image.id());
        } catch (IOException e) {
            throw RametException.cannot("read the image " + image.id(), e);
        }
    }

    @Override
    public long diskBytes(List<Image> images) {
        Map<Object, Long> sizes = new HashMap<>();
        for (Path tier :
                images.stream().flatMap(image -> image.tiers().stream()).toList()) {
            try {
                BasicFileAttributes file = Files.readAttributes(tier, BasicFileAttributes.class);
                sizes.put(file.fileKey(), file.size());
            } catch (IOException e) {
                // Its image has just been removed.
            }
        }
        return sizes.values().stream().mapToLong(Long::longValue).sum();
    }

    private ImageName parseTag(String name) {
        return ImageName.parse(name)
                .filter(full -> full.digest().isEmpty()
                        && sources.claim(name)
                                .map(Sources.Claim::name)
                                .orElse(full.toString())
                                .equals(full.toString()))
                .orElseThrow(() ->
                        RametException.invalid("\"" + name + "\" cannot be an image's name; use one such as app:1.0"));
    }

    @Override
    public void tag(String nameOrId, String name) {
        ImageName parsed = parseTag(name);
        String id = get(nameOrId).id();
        try (NameLocks.Hold _ = locks.take(List.of(id))) {
            catalog.add(
                    Map.of(),
                    List.of(new Name(
                            parsed.toString(),
                            catalog.configuration(get(id).id()).architecture(),
                            id,
                            "",
                            "")));
            announce("tag", name, get(id));
        } catch (IOException e) {
            throw RametException.cannot("name the image " + nameOrId, e);
        }
    }

    @Override
    public void remove(String nameOrId) {
        try (Scratch bin = Scratch.under(scratchRoot)) {
            Optional<Name> name = storedName(nameOrId, Architecture.HOST);
            String id = idOf(name, nameOrId).orElseThrow(() -> notStored(nameOrId));
            try (NameLocks.Hold _ = locks.take(List.of(id))) {
                if (name.isPresent()) {
                    catalog.removeName(name.get(), bin.folder());
                } else {
                    catalog.removeImage(id, bin.folder());
                }
            }
            announce(catalog.image(id).isPresent() ? "untag" : "delete", nameOrId, id);
        } catch (IOException e) {
            throw RametException.cannot("remove the image " + nameOrId, e);
        }
    }

    private Image announce(String action, String name, Image image) {
        announce(action, name, image.id());
        return image;
    }

    private void announce(String action, String name, String id) {
        Optional.ofNullable(events).ifPresent(log -> log.add(Event.Kind.IMAGE, name, id, action, null));
    }

    private Image fetch(String reference, Architecture architecture, Caller caller) throws IOException {
        Optional<PathReference> path = PathReference.parse(reference, caller.directory());
        if (path.isPresent()) {
            return importer.fromPath(path.get(), architecture, caller.progress());
        }
        if (FULL_ID.matcher(reference).matches()) {
            throw notStored(reference);
        }
        Sources.Claim claim = sources.claim(reference)
                .orElseThrow(
                        () -> RametException.invalid(
                                "no image source accepts '" + reference + "'\n"
                                        + "Give a lower-case registry reference, oci:DIR[:TAG], oci-archive:FILE or docker-archive:FILE."));
        ImageSource source = claim.source();
        source.availability().require();
        ImageOffer offer = source.find(claim.name(), architecture, caller)
                .orElseThrow(
                        () -> RametException.notFound("the image %s was not found (source: %s); check its name and tag"
                                .formatted(claim.name(), source.name())));
        return importer.fromSource(claim, offer, architecture, caller.progress());
    }

    /** What a local source now has under a name that it supplied. If it has nothing, the stored image still serves. */
    private Optional<Image> refresh(Name name, Caller caller) throws IOException {
        Sources.Claim claim = sources.claim(name.text()).orElse(null);
        if (claim == null
                || !claim.source().isLocal()
                || !claim.source().name().equals(name.source())
                || claim.source().availability() instanceof Availability.Unavailable) {
            return Optional.empty();
        }
        Optional<ImageOffer> offer;
        try {
            offer = claim.source().find(claim.name(), name.architecture(), caller);
        } catch (RametException e) {
            Cancellation.rethrowIfCancelled(e);
            caller.progress().notice("Using the stored " + name.text() + ": " + e.getMessage());
            return Optional.empty();
        }
        return offer.isPresent()
                ? Optional.of(importer.fromSource(claim, offer.get(), name.architecture(), caller.progress()))
                : Optional.empty();
    }

    private Optional<Image> stored(String nameOrId, Architecture preferred) throws IOException {
        Optional<String> id = idOf(storedName(nameOrId, preferred), nameOrId);
        return id.isPresent() ? catalog.image(id.get()) : Optional.empty();
    }

    private Optional<String> idOf(Optional<Name> name, String nameOrId) throws IOException {
        return name.isPresent() ? name.map(Name::id) : catalog.idStartingWith(nameOrId);
    }

    /** A short name means the image from Docker Hub if that is stored, and otherwise a local one. */
    private Optional<Name> storedName(String reference, Architecture preferred) {
        List<String> candidates = new ArrayList<>(List.of(reference));
        Optional<Sources.Claim> claim = sources.claim(reference);
        Optional<String> full = ImageName.parse(reference).map(ImageName::toString);
        claim.map(Sources.Claim::name).ifPresent(candidates::add);
        // An archive's names must not shadow a source that reads the reference in its own way, as builtin/ does.
        if (claim.isEmpty() || claim.map(Sources.Claim::name).equals(full)) {
            full.ifPresent(candidates::add);
            ImageName.parse(reference, ImageName.LOCAL).ifPresent(local -> candidates.add(local.toString()));
        }
        return Stream.concat(Stream.of(preferred), Stream.of(Architecture.values()))
                .distinct()
                .flatMap(architecture -> catalog.firstOf(candidates, architecture).stream())
                .findFirst();
    }

    private static RametException notStored(String nameOrId) {
        return RametException.notFound("no stored image has the name or id " + nameOrId + "; see ramet image ls");
    }
}
