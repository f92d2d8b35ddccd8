/** The default guest: the distribution's kernel, and an initramfs with the agent and the modules it needs. */
@NullMarked
package dev.ramet.guest.distro.internal;

import org.jspecify.annotations.NullMarked;
