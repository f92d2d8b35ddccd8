/** A fresh clone for each JUnit 5 test. */
@NullMarked
package dev.ramet.sdk.junit;

import org.jspecify.annotations.NullMarked;
