/** The host's side of the guest link. Everything that arrives on it comes from a guest that may be hostile. */
@NullMarked
package dev.ramet.core.internal.link;

import org.jspecify.annotations.NullMarked;
