/** Networks and volumes. */
@NullMarked
package dev.ramet.docker.internal.resource;

import org.jspecify.annotations.NullMarked;
