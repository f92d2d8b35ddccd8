package dev.ramet.http.internal.v1;

import dev.ramet.api.vm.ContainerFiles;
import dev.ramet.api.vm.FileEntry;
import dev.ramet.support.service.TokenSpec;

/** A container's files. */
final class FileRoutes {
    private static final long MAX_UPLOAD_BYTES = 16L << 30;

    private FileRoutes() {}

    static void addTo(Routes routes) {
        routes.on(
                "GET /vms/{vm}/file?path&user",
                call -> files(call).read(path(call), call.exchange().stream(200, "application/octet-stream")));
        routes.on("PUT /vms/{vm}/file?path&user", call -> {
            call.tenant().requireDisk();
            long limit = Math.min(
                    MAX_UPLOAD_BYTES,
                    call.tenant().limits().map(TokenSpec::diskBytes).orElse(MAX_UPLOAD_BYTES));
            call.reply(200, files(call).write(path(call), call.exchange().body(limit)));
        });
        routes.on("DELETE /vms/{vm}/file?path&user", call -> {
            files(call).remove(path(call));
            call.exchange().reply(204);
        });
        routes.on(
                "GET /vms/{vm}/file-info?path&user",
                call -> call.reply(200, files(call).stat(path(call))));
        routes.on(
                "GET /vms/{vm}/directory?path&user&limit&after",
                call -> Page.reply(call, files(call).list(path(call), 1).stream(), FileEntry::path, entry -> entry));
        routes.on("PUT /vms/{vm}/directory?path&user", call -> {
            files(call).makeDirectory(path(call));
            call.reply(200, files(call).stat(path(call)));
        });
    }

    private static ContainerFiles files(Call call) {
        return call.vm().files(call.text("user").orElse(""));
    }

    private static String path(Call call) {
        return Bodies.required(
                "path", call.text("path").filter(path -> !path.isEmpty()).orElse(null));
    }
}
