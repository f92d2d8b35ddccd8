package dev.ramet.e2b.internal.envd;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ramet.api.RametException;
import dev.ramet.api.vm.FileEntry;
import dev.ramet.e2b.internal.wire.Wire;
import dev.ramet.support.http.BoundedBody;
import dev.ramet.support.http.Exchange;
import dev.ramet.support.http.HttpError;
import dev.ramet.support.service.TokenSpec;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.apache.commons.fileupload2.core.FileUploadException;
import org.apache.commons.fileupload2.core.MultipartInput;
import org.apache.commons.fileupload2.core.ParameterParser;
import org.apache.commons.io.output.CountingOutputStream;
import org.jspecify.annotations.Nullable;

/** {@code /files}: downloads, and uploads as one body or as the parts of a form. Nothing is held in memory or on the host's disk. */
final class FileTransfers {
    private static final long MAX_UPLOAD_BYTES = 64L << 30;
    private static final int MAX_PARTS = 10_000;
    private static final int BUFFER_BYTES = 64 << 10;
    private static final int MAX_BOUNDARY_LENGTH = 70;

    private FileTransfers() {}

    static void download(Exchange exchange, Target target) throws IOException {
        UserFiles user = UserFiles.of(target);
        String path = user.resolveGiven(exchange.query("path").orElse(null));
        // A signed URL has the console's origin, in which a browser must not run a guest's page.
        exchange.setHeader("Content-Disposition", "attachment");

        CountingOutputStream content = new CountingOutputStream(exchange.stream(200, "application/octet-stream"));
        try {
            user.files().read(path, content);
        } catch (RametException e) {
            // Once the answer has begun, only a broken connection tells the client that it is not whole.
            if (content.getByteCount() > 0) {
                throw new IOException(e);
            }
            throw e;
        }
        content.flush();
    }

    static void upload(Exchange exchange, Target target) throws IOException {
        target.tenant().requireDisk();
        UserFiles user = UserFiles.of(target);
        String type = exchange.header("Content-Type").orElse("");
        Optional<String> path = exchange.query("path");
        List<FileEntry> written;
        try {
            InputStream body = decoded(
                    exchange,
                    Math.min(
                            MAX_UPLOAD_BYTES,
                            target.tenant().limits().map(TokenSpec::diskBytes).orElse(MAX_UPLOAD_BYTES)));
            written = type.startsWith("multipart/form-data")
                    ? writeParts(user, body, parameters(type).getOrDefault("boundary", ""), path)
                    : List.of(user.files().write(user.resolveGiven(path.orElse(null)), body));
        } catch (ZipException | EOFException | FileUploadException e) {
            throw RametException.invalid("the upload is malformed or cut short");
        }
        List<ObjectNode> described = written.stream()
                .map(entry -> Wire.object()
                        .put("path", entry.path())
                        .put("name", UserFiles.nameOf(entry))
                        .put("type", "file"))
                .toList();
        Wire.reply(exchange, 200, Wire.array(described));
    }

    /** The limit holds for the unpacked bytes too. */
    private static InputStream decoded(Exchange exchange, long maxBytes) throws IOException {
        InputStream body = exchange.body(maxBytes);
        String encoding = exchange.header("Content-Encoding").orElse("identity");
        return switch (encoding) {
            case "identity" -> body;
            case "gzip" -> BoundedBody.of(new GZIPInputStream(body, BUFFER_BYTES), maxBytes);
            default -> throw Wire.unsupported("the content encoding " + encoding);
        };
    }

    /** The URL's path, if it has one, counts for every part, since a signature covers only that. */
    private static List<FileEntry> writeParts(
            UserFiles user, InputStream body, @Nullable String boundary, Optional<String> path) throws IOException {
        if (boundary == null || boundary.isEmpty() || boundary.length() > MAX_BOUNDARY_LENGTH) {
            throw RametException.invalid("a form's boundary has from 1 to " + MAX_BOUNDARY_LENGTH + " characters");
        }
        MultipartInput form = MultipartInput.builder()
                .setInputStream(body)
                .setBoundary(boundary.getBytes(ISO_8859_1))
                .setBufferSize(BUFFER_BYTES)
                .get();
        form.setHeaderCharset(UTF_8);
        List<FileEntry> written = new ArrayList<>();
        for (boolean hasMore = form.skipPreamble(); hasMore; hasMore = form.readBoundary()) {
            if (written.size() == MAX_PARTS) {
                throw HttpError.tooLarge("an upload has at most " + MAX_PARTS + " files");
            }
            String headers = form.readHeaders();
            try (InputStream content = form.newInputStream()) {
                written.add(user.files().write(user.resolveGiven(path.orElseGet(() -> fileName(headers))), content));
            }
        }
        if (written.isEmpty()) {
            throw RametException.invalid("the form has no file");
        }
        return written;
    }

    /** With the escapes of HTML's forms undone. */
    private static String fileName(String headers) {
        return headers.lines()
                .filter(line -> line.toLowerCase(Locale.ROOT).startsWith("content-disposition:"))
                .flatMap(line -> Stream.ofNullable(parameters(line).get("filename")))
                .findFirst()
                .orElseThrow(() -> RametException.invalid("a part of the form has no file name"))
                .replace("%22", "\"")
                .replace("%0A", "\n")
                .replace("%0D", "\r")
                .replace("\\\\", "\\");
    }

    private static Map<String, String> parameters(String header) {
        ParameterParser parser = new ParameterParser();
        parser.setLowerCaseNames(true);
        return parser.parse(header, ';');
    }
}
