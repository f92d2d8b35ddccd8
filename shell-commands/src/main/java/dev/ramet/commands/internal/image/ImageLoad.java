package dev.ramet.commands.internal.image;

import dev.ramet.api.image.Image;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.JsonOption;
import dev.ramet.commands.internal.verb.Listing;
import dev.ramet.commands.internal.verb.Verb;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "Store the images of an OCI or Docker archive.", footer = "  ramet image load -i app.tar")
public final class ImageLoad implements Verb {
    @Option(
            names = {"-i", "--input"},
            required = true,
            paramLabel = "FILE",
            description = "The archive, or a layout's folder.")
    private String file = "";

    @Mixin
    private JsonOption json = new JsonOption();

    @Override
    public Listing<ImageRow> call(Invocation invocation) {
        List<Image> loaded = invocation.services().images().load(invocation.resolve(file), invocation.caller());
        return json.apply(Listing.lines(loaded.stream().map(ImageRow::of).toList(), ImageRow::label));
    }
}
