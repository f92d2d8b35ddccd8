package dev.ramet.core.internal.launch;

import dev.ramet.core.internal.model.VmRecord;

/** Finds how to restore a clone that was made apart from its start. */
public interface Recipes {
    Recipe of(VmRecord clone);
}
