package dev.ramet.pages.internal;

import java.util.Locale;

/** How a clone gets its pages. */
enum Mode {
    /** Each is copied when it is first touched, unless the working set's replay was there before. */
    LAZY,
    /** All are copied before the guest runs. */
    EAGER,
    /** As lazy, but mapped from one sealed copy until they are written. */
    SHARED;

    String word() {
        return name().toLowerCase(Locale.ROOT);
    }
}
