/** Encrypts exports with age, and signs them with ssh-keygen. */
@NullMarked
package dev.ramet.core.internal.envelope;

import org.jspecify.annotations.NullMarked;
