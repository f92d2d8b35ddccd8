/** Ramet's services, as the routes get them. */
@NullMarked
package dev.ramet.docker.internal.services;

import org.jspecify.annotations.NullMarked;
