/** An image source for plain archives of a root file system. */
@NullMarked
package org.example.tarball.internal;

import org.jspecify.annotations.NullMarked;
