package dev.ramet.image.builtin.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ramet.oci.LayoutWriter;
import dev.ramet.oci.tar.Metadata;
import dev.ramet.oci.tar.TarWriter;
import dev.ramet.support.Digests;
import dev.ramet.support.GuestKit;
import dev.ramet.support.Json;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** An image of one BusyBox program. It holds no time or host name, so the same program always gives the same id. */
final class BusyboxImage {
    private static final String PASSWD = """
            root:x:0:0:root:/root:/bin/sh
            nobody:x:65534:65534:nobody:/nonexistent:/bin/false
            """;
    private static final String GROUP = """
            root:x:0:
            tty:x:5:
            nobody:x:65534:
            nogroup:x:65534:
            """;
    private static final List<String> FOLDERS =
            List.of("bin", "dev", "etc", "home", "mnt", "proc", "run", "sys", "usr", "var");

    private final byte[] layer;
    private final byte[] configuration;

    BusyboxImage(GuestKit kit) throws IOException {
        layer = layer(Files.readAllBytes(kit.busybox()), kit.applets());
        ObjectNode settings = Json.MAPPER.createObjectNode();
        settings.putArray("Env").add("PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin");
        settings.putArray("Cmd").add("sh");
        configuration = LayoutWriter.configuration(kit.architecture(), settings, List.of(layer));
    }

    String id() {
        return Digests.of(configuration);
    }

    Path writeLayout(Path folder) throws IOException {
        LayoutWriter layout = new LayoutWriter(folder);
        return layout.finish(List.of(layout.addImage(configuration, List.of(layer))));
    }

    private static byte[] layer(byte[] program, List<String> applets) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        TarWriter tar = new TarWriter(bytes);
        for (String folder : FOLDERS) {
            tar.add(folder, Metadata.folder(0755));
        }
        tar.add("root", Metadata.folder(0700));
        tar.add("tmp", Metadata.folder(01777));
        tar.add("var/tmp", Metadata.folder(01777));
        // Scripts find a program by whichever of the usual paths they use, such as /usr/bin/env.
        for (String alias : List.of("sbin", "usr/bin", "usr/sbin")) {
            tar.add(alias, Metadata.symlink(alias.contains("/") ? "../bin" : "bin"));
        }
        addFile(tar, "etc/passwd", 0644, PASSWD.getBytes(UTF_8));
        addFile(tar, "etc/group", 0644, GROUP.getBytes(UTF_8));
        addFile(tar, "bin/busybox", 0755, program);
        for (String applet : applets) {
            tar.add("bin/" + applet, Metadata.symlink("busybox"));
        }
        tar.finish();
        return bytes.toByteArray();
    }

    private static void addFile(TarWriter tar, String path, int mode, byte[] content) throws IOException {
        tar.add(path, Metadata.file(mode, content.length), new ByteArrayInputStream(content));
    }
}
