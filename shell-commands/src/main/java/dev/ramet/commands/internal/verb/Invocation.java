package dev.ramet.commands.internal.verb;

import dev.ramet.api.Caller;
import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.client.Client;
import dev.ramet.api.vm.Output;
import dev.ramet.support.Parallel;
import dev.ramet.support.RawText;
import java.nio.ByteBuffer;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/** One call of a command: the services, the client, and the exit status so far. */
public final class Invocation {
    public static final int FAILED = 125;

    private final Services services;
    private final Client client;
    private final Progress progress;
    private int status;

    public Invocation(Services services, Client client, Progress progress) {
        this.services = services;
        this.client = client;
        this.progress = progress;
    }

    public Services services() {
        return services;
    }

    public Client client() {
        return client;
    }

    public Progress progress() {
        return progress;
    }

    public Caller caller() {
        return new Caller(client.directory(), client.environment(), progress);
    }

    /** The same caller, who is told no progress. */
    public Caller quietCaller() {
        return new Caller(client.directory(), client.environment(), Progress.SILENT);
    }

    /** Writes to standard output now, for a command that has more to do. */
    public void print(String text) {
        client.write(new Output(Output.Stream.STDOUT, ByteBuffer.wrap(RawText.encode(text))));
    }

    public Path resolve(String path) {
        try {
            return client.directory().resolve(path);
        } catch (InvalidPathException e) {
            throw new RametException(
                    RametException.Kind.INVALID,
                    "\"" + path + "\" is not a path that Ramet can open: " + e.getReason(),
                    e);
        }
    }

    public void exitWith(int changed) {
        status = changed;
    }

    public int status() {
        return status;
    }

    /** Works on all items at once. One that fails is reported, fails the command, and does not stop the others. */
    public <T, R> List<R> forEach(List<T> items, Function<T, R> work) {
        AtomicReferenceArray<R> results = new AtomicReferenceArray<>(items.size());
        Queue<RametException> failures = new ConcurrentLinkedQueue<>();
        Parallel.forEach(IntStream.range(0, items.size()).boxed().toList(), Math.max(1, items.size()), index -> {
            try {
                results.set(index, work.apply(items.get(index)));
            } catch (RametException e) {
                failures.add(e);
            }
        });
        if (!failures.isEmpty() && Thread.currentThread().isInterrupted()) {
            throw failures.element();
        }
        for (RametException failure : failures) {
            client.notify("ramet: " + failure.getMessage() + "\n");
            status = FAILED;
        }
        return IntStream.range(0, items.size())
                .mapToObj(results::get)
                .filter(Objects::nonNull)
                .toList();
    }

    /** As {@link #forEach}, and lists the names on which the work has succeeded. */
    public Listing<String> forEachName(List<String> names, Consumer<String> work) {
        return Listing.lines(forEach(names, name -> {
            work.accept(name);
            return name;
        }));
    }
}
