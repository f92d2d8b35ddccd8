/** Gives a model sandboxes over the Model Context Protocol. {@code ramet mcp} loads this bundle, and nothing else needs it. */
@NullMarked
package dev.ramet.mcp.internal;

import org.jspecify.annotations.NullMarked;
