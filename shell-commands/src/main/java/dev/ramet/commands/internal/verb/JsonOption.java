package dev.ramet.commands.internal.verb;

import picocli.CommandLine.Option;

/** {@code --json}. */
public final class JsonOption {
    @Option(names = "--json", description = "Print JSON.")
    private boolean json;

    public boolean isSet() {
        return json;
    }

    public <T> Listing<T> apply(Listing<T> listing) {
        return json ? listing.asJson() : listing;
    }

    public Object choose(Object value, String text) {
        return json ? value : text;
    }
}
