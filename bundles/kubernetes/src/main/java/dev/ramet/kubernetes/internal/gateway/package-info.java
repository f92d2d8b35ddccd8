/** A daemon as one of a service's gateways, which keep nothing that they cannot read again from the API server. */
@NullMarked
package dev.ramet.kubernetes.internal.gateway;

import org.jspecify.annotations.NullMarked;
