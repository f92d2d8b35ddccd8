/** What is known about a VM, and the rules of its life cycle. Nothing here starts a process or talks to a guest. */
@NullMarked
package dev.ramet.core.internal.model;

import org.jspecify.annotations.NullMarked;
