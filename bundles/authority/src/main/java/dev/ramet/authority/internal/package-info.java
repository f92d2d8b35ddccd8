/** Certificate authorities that are each limited to one host. */
@NullMarked
package dev.ramet.authority.internal;

import org.jspecify.annotations.NullMarked;
