/** Each VM's cards and router, and the named networks. */
@NullMarked
package dev.ramet.core.internal.network;

import org.jspecify.annotations.NullMarked;
