/** Each VM's interfaces and router, and the named networks. */
@NullMarked
package dev.ramet.core.internal.network;

import org.jspecify.annotations.NullMarked;
