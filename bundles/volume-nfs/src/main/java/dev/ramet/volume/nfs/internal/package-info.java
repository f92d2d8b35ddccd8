/** NFS version 3 from the host's own server, relayed over the guest link. */
@NullMarked
package dev.ramet.volume.nfs.internal;

import org.jspecify.annotations.NullMarked;
