/** Nothing here is exported: Ramet finds the plug-in as a service. */
@NullMarked
package ${package}.internal;

import org.jspecify.annotations.NullMarked;
