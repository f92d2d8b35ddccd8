/** Groups, made of what the API offers every bundle. */
@NullMarked
package dev.ramet.topology.internal;

import org.jspecify.annotations.NullMarked;
