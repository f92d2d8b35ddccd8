/** Commands on VMs. */
@NullMarked
package dev.ramet.commands.internal.vm;

import org.jspecify.annotations.NullMarked;
