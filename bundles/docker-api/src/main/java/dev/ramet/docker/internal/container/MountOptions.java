package dev.ramet.docker.internal.container;

import dev.ramet.api.RametException;
import dev.ramet.api.volume.Mount;
import dev.ramet.docker.internal.http.DockerError;
import dev.ramet.docker.internal.http.Fields;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** The binds and volumes of a request. */
final class MountOptions {
    /** Labels for SELinux, hints for macOS, and the default propagation. */
    private static final Set<String> WITHOUT_EFFECT =
            Set.of("rw", "z", "Z", "consistent", "cached", "delegated", "rprivate", "private");

    private MountOptions() {}

    static List<Mount> read(Fields request, Fields host, List<String> warnings) {
        List<Mount> mounts = new ArrayList<>();
        Set<String> anonymous = new TreeSet<>(request.keys("Volumes"));
        host.texts("Binds").forEach(bind -> mounts.add(bind(bind)));
        for (Fields mount : host.objects("Mounts")) {
            String type = mount.text("Type");
            String source = mount.text("Source");
            String target = mount.text("Target");
            mount.ignore("Consistency");
            mount.object("VolumeOptions");
            Fields options = mount.object("BindOptions");
            options.allow("Propagation", "rprivate", "private");
            if (type.equals("volume") && source.isEmpty()) {
                anonymous.add(target);
            } else if (type.equals(source.startsWith("/") ? "bind" : "volume")) {
                mounts.add(mount(source, target, mount.flag("ReadOnly"), options.flag("CreateMountpoint")));
            } else {
                throw DockerError.invalid("cannot mount " + target
                        + ": Ramet mounts volumes by name, and binds by absolute path, but no " + type);
            }
        }
        mounts.forEach(mount -> anonymous.remove(mount.target()));
        anonymous.forEach(target ->
                warnings.add(target + " is on the VM's own disk, and goes with it; give the volume a name to keep it"));
        return mounts;
    }

    private static Mount bind(String text) {
        String[] parts = text.split(":", -1);
        if (parts.length < 2 || parts.length > 3) {
            throw DockerError.invalid("\"" + text + "\" is not SOURCE:TARGET[:OPTIONS]");
        }
        List<String> options = parts.length > 2 ? List.of(parts[2].split(",")) : List.of();
        for (String option : options) {
            if (!option.equals("ro") && !WITHOUT_EFFECT.contains(option)) {
                throw DockerError.invalid("Ramet does not support the option " + option + " of " + text);
            }
        }
        return mount(parts[0], parts[1], options.contains("ro"), true);
    }

    private static Mount mount(String source, String target, boolean readOnly, boolean create) {
        if (!source.startsWith("/")) {
            return new Mount(Mount.Kind.VOLUME, "", source, target, readOnly, false, false);
        }
        if (target.endsWith("/docker.sock")) {
            throw DockerError.invalid(
                    "a VM is never given Docker's socket, which would let it out; for Testcontainers, set TESTCONTAINERS_RYUK_DISABLED=true");
        }
        try {
            if (create && !Files.exists(Path.of(source))) {
                // The daemon's own mask would close the folder to the container's users.
                Files.setPosixFilePermissions(
                        Files.createDirectories(Path.of(source)), PosixFilePermissions.fromString("rwxr-xr-x"));
            }
        } catch (IOException e) {
            throw RametException.cannot("create " + source, e);
        }
        return new Mount(Mount.Kind.SHARE, "fuse", source, target, readOnly, false, false);
    }
}
