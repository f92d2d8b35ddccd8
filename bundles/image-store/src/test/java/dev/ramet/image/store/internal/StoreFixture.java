package dev.ramet.image.store.internal;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.api.Architecture;
import dev.ramet.api.Caller;
import dev.ramet.api.Home;
import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.oci.LayoutWriter;
import dev.ramet.support.Folders;
import dev.ramet.support.HostTool;
import dev.ramet.support.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A store in a folder of its own, and ways to feed it. */
abstract class StoreFixture {
    @TempDir
    Path folder;

    ImageStore store;
    Caller caller;
    private int layouts;

    record TestHome(Path state, Path cache, Path libexec) implements Home {}

    @BeforeEach
    void openStore() throws IOException {
        store = new ImageStore(new TestHome(folder.resolve("home"), folder, folder));
        caller = new Caller(folder, Map.of(), Progress.SILENT);
    }

    static byte[] configuration(List<byte[]> layers) throws IOException {
        return LayoutWriter.configuration(Architecture.HOST, Json.MAPPER.createObjectNode(), layers);
    }

    /** Writes a layout and returns its reference. */
    String layout(byte[] configuration, List<byte[]> blobs) throws IOException {
        String name = "layout" + layouts++;
        LayoutWriter layout = new LayoutWriter(folder.resolve(name));
        layout.finish(List.of(layout.addImage(configuration, blobs)));
        return "oci:" + name;
    }

    String layout(TestLayer... layers) throws IOException {
        List<byte[]> blobs = Stream.of(layers).map(TestLayer::bytes).toList();
        return layout(configuration(blobs), blobs);
    }

    Contents merge(TestLayer... layers) throws IOException {
        return new Contents(store.resolve(layout(layers), caller));
    }

    String shell(String script) {
        HostTool sh = new HostTool("sh", "dash");
        return sh.run(sh.command("-ec", script).directory(folder.toFile()), Duration.ofMinutes(1));
    }

    void assertRefused(String reference, String reason) throws IOException {
        String message = assertThrows(RametException.class, () -> store.resolve(reference, caller))
                .getMessage();
        assertTrue(message.contains(reason), message);
        assertNothingLeft();
    }

    void assertNothingLeft() throws IOException {
        Path images = folder.resolve("home/images");
        assertEquals(List.of(), Folders.list(images.resolve("scratch")));
        assertEquals(List.of(), Folders.list(images.resolve("sha256")));
        assertEquals(List.of(), ProcessHandle.current().children().toList());
    }

    Caller callerReporting(Consumer<String> onAdvance) {
        return new Caller(folder, Map.of(), new Progress() {
            @Override
            public void notice(String line) {
                onAdvance.accept(line);
            }

            @Override
            public void advance(String task, long doneBytes, long totalBytes) {
                onAdvance.accept(task + (doneBytes == totalBytes ? " done" : ""));
            }
        });
    }
}
