/** The API's services for the host, networks, volumes and devices, which need to know the VMs. */
@NullMarked
package dev.ramet.core.internal.services;

import org.jspecify.annotations.NullMarked;
