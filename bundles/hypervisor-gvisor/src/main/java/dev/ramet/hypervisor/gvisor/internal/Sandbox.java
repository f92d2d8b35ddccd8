package dev.ramet.hypervisor.gvisor.internal;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.ramet.api.RametException;
import dev.ramet.api.hypervisor.Machine;
import dev.ramet.api.hypervisor.Snapshotting;
import dev.ramet.api.hypervisor.Vmm;
import dev.ramet.linux.OtherProcess;
import dev.ramet.linux.Passable;
import dev.ramet.linux.UnixSockets;
import dev.ramet.support.Folders;
import dev.ramet.support.Json;
import dev.ramet.support.RawText;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.channels.ByteChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A running sentry. Each request has a connection of its own, so nothing is held between them. */
record Sandbox(Path folder, long pid, Duration timeout) implements Machine {
    /** What a clone needs beside the checkpoint: the very root that the guest booted from, and the digest of its image. */
    static final String ROOT_FILE = "sandbox-root.erofs";

    static final String IMAGE_DIGEST_FILE = "sandbox-image.sha256";

    /** In the order that the sentry takes them. */
    private static final List<String> CHECKPOINT = List.of("sandbox-state", "sandbox-pages", Snapshotting.MEMORY_FILE);

    private static final int MAX_REPLY_BYTES = 64 << 10;

    private interface Operation {
        void run(OtherProcess sentry, Undo afterwards) throws IOException;
    }

    @Override
    public ByteChannel openLink() throws IOException {
        return UnixSockets.connect(folder.resolve(SentryCommand.LINK_SOCKET));
    }

    /**
     * The sentry's own pause is counted, and leaves its network running. Frames are dropped, since it must run again to be saved,
     * and by then another member of a cut may have moved on.
     */
    @Override
    public void pause() {
        operate("pause the VM", (sentry, afterwards) -> {
            for (Passable tap : taps(sentry, Links.read(folder), afterwards)) {
                tap.dropFrames(true);
            }
            sentry.stop();
        });
    }

    @Override
    public void resume() {
        operate("resume the VM", (sentry, afterwards) -> {
            sentry.resume();
            for (Passable tap : taps(sentry, Links.read(folder), afterwards)) {
                tap.dropFrames(false);
            }
        });
    }

    void start() {
        operate("start the sandbox", (sentry, afterwards) -> {
            connectNetwork(sentry, afterwards);
            call("StartRoot", TextNode.valueOf(SentryCommand.SANDBOX_ID), List.of());
        });
    }

    void save(Path target) {
        operate("save the sandbox", (sentry, afterwards) -> {
            List<Passable> files = new ArrayList<>();
            for (String name : CHECKPOINT) {
                files.add(Passable.toWrite(target.resolve(name)));
                afterwards.add(files.getLast());
            }
            ObjectNode options = Json.MAPPER
                    .createObjectNode()
                    .put("Resume", true)
                    .put("have_pages_file", true)
                    .put("app_mf_exclude_committed_zero_pages", true);
            options.putObject("metadata").put("compression", "none");
            afterwards.add(sentry::stop);
            sentry.resume();
            call("Checkpoint", options, files);
            for (String name : List.of(ROOT_FILE, IMAGE_DIGEST_FILE)) {
                Folders.linkOrCopy(folder.resolve(name), target.resolve(name));
            }
        });
    }

    void load() {
        operate("restore the snapshot", (sentry, afterwards) -> {
            connectNetwork(sentry, afterwards);
            List<Passable> files = new ArrayList<>();
            for (String name : CHECKPOINT) {
                files.add(Passable.toRead(folder.resolve(name)));
                afterwards.add(files.getLast());
            }
            call("Restore", Json.MAPPER.createObjectNode().put("HavePagesFile", true), files);
        });
    }

    private void connectNetwork(OtherProcess sentry, Undo afterwards) throws IOException {
        JsonNode links = Links.read(folder);
        call("SetNetworkArgs", links, taps(sentry, links, afterwards));
    }

    /** The sentry has inherited them, but takes them only as part of a request. */
    private static List<Passable> taps(OtherProcess sentry, JsonNode links, Undo afterwards) throws IOException {
        List<Passable> taps = new ArrayList<>();
        for (int index = 0; index < Links.tapCount(links); index++) {
            taps.add(sentry.descriptor(Vmm.FIRST_TAP_DESCRIPTOR + index));
            afterwards.add(taps.getLast());
        }
        return taps;
    }

    private void call(String method, JsonNode argument, List<Passable> files) throws IOException {
        ObjectNode request = Json.MAPPER.createObjectNode().put("method", "containerManager." + method);
        request.set("arg", argument);
        // The sentry hangs up once it has answered a client that has no more to say.
        JsonNode reply = Json.MAPPER.readTree(Passable.exchange(
                folder.resolve(SentryCommand.CONTROL_SOCKET),
                Json.MAPPER.writeValueAsBytes(request),
                files,
                timeout,
                MAX_REPLY_BYTES));
        if (!reply.path("success").asBoolean()) {
            // A stack trace may follow.
            throw new IOException(
                    RawText.tame(reply.path("err").asText("the sentry hung up").split(":?\n", 2)[0]));
        }
    }

    private void operate(String action, Operation operation) {
        try (OtherProcess sentry = new OtherProcess(pid);
                Undo afterwards = new Undo()) {
            operation.run(sentry, afterwards);
        } catch (IOException e) {
            throw RametException.cannot(action, e);
        }
    }
}
