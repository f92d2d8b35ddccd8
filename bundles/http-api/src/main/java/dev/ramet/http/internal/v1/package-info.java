/** The routes that openapi.yaml describes. */
@NullMarked
package dev.ramet.http.internal.v1;

import org.jspecify.annotations.NullMarked;
