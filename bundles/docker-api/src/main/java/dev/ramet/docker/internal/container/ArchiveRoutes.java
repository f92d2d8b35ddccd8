package dev.ramet.docker.internal.container;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.ramet.api.RametException;
import dev.ramet.api.vm.Copy;
import dev.ramet.api.vm.Vm;
import dev.ramet.docker.internal.http.DockerJson;
import dev.ramet.docker.internal.http.Exchange;
import dev.ramet.docker.internal.http.Router;
import dev.ramet.oci.Compression;
import dev.ramet.oci.tar.Metadata;
import dev.ramet.oci.tar.TarEntry;
import dev.ramet.oci.tar.TarReader;
import dev.ramet.oci.tar.TarWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Optional;

/** Files in and out of a container, as tar streams. */
public record ArchiveRoutes(Containers containers) {
    private static final String STATUS_HEADER = "X-Docker-Container-Path-Stat";

    /** The mode is Go's. */
    private record PathStatus(
            @JsonProperty("name") String name,
            @JsonProperty("size") long size,
            @JsonProperty("mode") long mode,
            @JsonProperty("mtime") Instant modified,
            @JsonProperty("linkTarget") String linkTarget) {}

    public void addTo(Router router) {
        router.add("HEAD /containers/*/archive", (exchange, name) -> fetch(exchange, name, false));
        router.add("GET /containers/*/archive", (exchange, name) -> fetch(exchange, name, true));
        router.add("PUT /containers/*/archive", this::put);
    }

    private void fetch(Exchange exchange, String name, boolean withContent) throws IOException {
        Vm vm = containers.get(name).vm();
        String path = path(exchange);
        try {
            vm.copyOut(path, tar -> {
                TarReader in = new TarReader(tar);
                TarEntry top = Optional.ofNullable(in.next())
                        .orElseThrow(() -> new IOException("the guest sent an empty archive"));
                exchange.setHeader(
                        STATUS_HEADER,
                        Base64.getEncoder()
                                .encodeToString(DockerJson.MAPPER.writeValueAsBytes(status(path, top.metadata()))));
                if (withContent) {
                    TarWriter out = new TarWriter(exchange.stream("application/x-tar"));
                    for (TarEntry entry = top; entry != null; entry = in.next()) {
                        out.add(entry.path(), entry.metadata(), in.content());
                    }
                    tar.transferTo(OutputStream.nullOutputStream());
                    out.finish();
                }
            });
        } catch (IOException e) {
            throw explain(e, path, name);
        }
        if (!withContent) {
            exchange.reply(200);
        }
    }

    private void put(Exchange exchange, String name) throws IOException {
        Vm vm = containers.get(name).vm();
        String path = path(exchange);
        Copy.Mode mode = exchange.query().flag("copyUIDGID") ? Copy.Mode.INTO : Copy.Mode.INTO_WITH_OWNERS;
        try {
            InputStream archive = Compression.decompressing(exchange.body());
            vm.copyIn(path, mode, out -> TarWriter.rewritePlainly(archive, out));
        } catch (IOException e) {
            throw explain(e, path, name);
        }
        exchange.reply(200);
    }

    /** Docker starts a relative path at the root. */
    private static String path(Exchange exchange) {
        String path = exchange.query().text("path");
        if (path.isEmpty() || path.indexOf(0) >= 0) {
            throw RametException.invalid("the parameter path is empty, or holds a zero byte");
        }
        return path.startsWith("/") ? path : "/" + path;
    }

    private static RametException explain(IOException failure, String path, String name) {
        String reason = String.valueOf(failure.getMessage());
        return reason.endsWith("No such file or directory")
                ? RametException.notFound("Could not find the file " + path + " in container " + name)
                : RametException.invalid(reason);
    }

    private static PathStatus status(String path, Metadata file) {
        List<String> names = TarEntry.components(path);
        String link = new String(file.linkTarget().getBytes(ISO_8859_1), UTF_8);
        long kind = switch (file.type()) {
            case FOLDER -> 1L << 31;
            case SYMLINK -> 1L << 27;
            case BLOCK_DEVICE -> 1L << 26;
            case CHARACTER_DEVICE -> 1L << 26 | 1L << 21;
            case FIFO -> 1L << 25;
            case FILE, HARD_LINK -> 0;
        };
        // Set-user-id, set-group-id and sticky.
        long special = (file.mode() & 06000L) << 12 | (file.mode() & 01000L) << 11;
        return new PathStatus(
                names.isEmpty() ? "/" : names.getLast(),
                file.size() + file.linkTarget().length(),
                kind | special | (file.mode() & 0777),
                Instant.ofEpochSecond(Math.clamp(file.modified(), 0, Integer.MAX_VALUE * 100L)),
                link.isEmpty()
                        ? ""
                        : "/"
                                + String.join(
                                        "/", TarEntry.components(link.startsWith("/") ? link : path + "/../" + link)));
    }
}
