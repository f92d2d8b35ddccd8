/** What a VMM is allowed to see, to be and to use. */
@NullMarked
package dev.ramet.core.internal.confinement;

import org.jspecify.annotations.NullMarked;
