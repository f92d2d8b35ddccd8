/** What the gateways and nodes of a service of sandboxes share: its leases in the API server, its pods, and the way to a node. */
@NullMarked
package dev.ramet.kubernetes.internal.directory;

import org.jspecify.annotations.NullMarked;
