/** The requests to one sandbox. In E2B's cloud a program in the guest answers them, which is called envd. */
@NullMarked
package dev.ramet.e2b.internal.envd;

import org.jspecify.annotations.NullMarked;
