/** The VMs of a home, and all that happens to one between its start and its removal. */
@NullMarked
package dev.ramet.core.internal.lifecycle;

import org.jspecify.annotations.NullMarked;
