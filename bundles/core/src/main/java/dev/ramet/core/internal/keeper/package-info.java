/** The daemon's side of the keeper, the process that holds a VM's VMM and helpers; see {@code native/keeper/keeper.h}. */
@NullMarked
package dev.ramet.core.internal.keeper;

import org.jspecify.annotations.NullMarked;
