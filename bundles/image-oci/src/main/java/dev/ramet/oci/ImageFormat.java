package dev.ramet.oci;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Optional;

/** The ways to list the images in a folder or an archive. Docker's newer archives can be read both ways. */
public enum ImageFormat {
    OCI,
    DOCKER;

    private static final String MANIFEST = "manifest.json";

    /**
     * Lists at least one image: in this format if the content allows, or else in whichever it has.
     *
     * @param scratch a folder for a decompressed copy of the archive, to be kept while the images are in use
     */
    public List<ListedImage> list(Path path, Path scratch) throws IOException {
        Members members = open(path, scratch);
        Optional<Blob> index = members.find(OciLayout.INDEX);
        Optional<Blob> manifest = members.find(MANIFEST);
        List<ListedImage> images;
        if (index.isPresent() && (this == OCI || manifest.isEmpty())) {
            images = OciLayout.list(
                    members, Documents.parse(OciLayout.INDEX, Documents.read(OciLayout.INDEX, index.get())));
        } else if (manifest.isPresent()) {
            images = listManifest(members, Documents.read(MANIFEST, manifest.get()));
        } else {
            throw new IOException("it has no index.json or manifest.json; make it with podman save or docker save");
        }
        if (images.isEmpty()) {
            throw new IOException("it holds no image");
        }
        return images;
    }

    private static List<ListedImage> listManifest(Members members, byte[] manifest) throws IOException {
        JsonNode tree = Documents.parse(MANIFEST, manifest);
        if (tree.isArray()) {
            return DockerArchive.list(members, tree);
        }
        // Skopeo's dir: format, the only one in which it leaves a registry's documents unchanged.
        BlobStore blobs = new BlobStore(members, ContentDigest::hex);
        return List.of(new ListedImage(List.of(), List.of(), architecture -> blobs.image(manifest, architecture)));
    }

    private static Members open(Path path, Path scratch) throws IOException {
        BasicFileAttributes attributes = Files.readAttributes(path, BasicFileAttributes.class);
        if (attributes.isDirectory()) {
            return Members.ofFolder(path);
        }
        if (!attributes.isRegularFile()) {
            throw new IOException("it is not a file or a folder; save the archive to a file first");
        }
        Compression compression = Compression.of(Blob.whole(path));
        if (compression == Compression.NONE) {
            return new ArchiveMembers(path);
        }
        Path plain = scratch.resolve("decompressed.tar");
        compression.decompress(path, plain);
        return new ArchiveMembers(plain);
    }
}
