package dev.ramet.commands.internal.shell;

import dev.ramet.commands.internal.verb.Listing;
import dev.ramet.commands.internal.verb.Rendering;
import java.util.stream.Stream;
import org.apache.felix.service.command.Converter;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;

/** Lets Felix's commands take a bundle by id or symbolic name, and shows Ramet's values as the client would. */
public record Conversions(BundleContext context) implements Converter {
    @Override
    public @Nullable Object convert(Class<?> type, Object value) {
        if (type != Bundle.class) {
            return null;
        }
        String word = value.toString();
        return Stream.of(context.getBundles())
                .filter(bundle ->
                        word.equals(bundle.getSymbolicName()) || word.equals(Long.toString(bundle.getBundleId())))
                .findFirst()
                .orElse(null);
    }

    @Override
    public @Nullable CharSequence format(Object value, int level, Converter others) {
        boolean ours = value instanceof Listing<?>
                || (value instanceof Record && value.getClass().getName().startsWith("dev.ramet."));
        return ours ? Rendering.text(value).stripTrailing() : null;
    }
}
