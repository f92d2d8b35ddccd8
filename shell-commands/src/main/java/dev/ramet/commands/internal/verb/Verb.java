package dev.ramet.commands.internal.verb;

import org.jspecify.annotations.Nullable;

/** A command. A fresh instance gets its options from picocli, and is called once. */
public interface Verb {
    /** Returns the value to show; see {@link Rendering}. Null shows nothing. */
    @Nullable
    Object call(Invocation invocation);
}
