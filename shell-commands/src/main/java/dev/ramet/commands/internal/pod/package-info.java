/** What runs in a Kubernetes pod, and what describes one. */
@NullMarked
package dev.ramet.commands.internal.pod;

import org.jspecify.annotations.NullMarked;
