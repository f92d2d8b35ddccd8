package dev.ramet.oci;

import org.jspecify.annotations.Nullable;

/**
 * A layer whose content has not been read or verified yet.
 *
 * @param digest that of the blob; Docker's older archives give none
 * @param diffId the digest of the uncompressed tar stream
 */
public record Layer(Blob blob, @Nullable ContentDigest digest, ContentDigest diffId) {}
