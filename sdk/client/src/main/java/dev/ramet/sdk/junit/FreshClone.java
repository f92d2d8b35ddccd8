package dev.ramet.sdk.junit;

import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Gives each test of a class its own clone of a system, as it was after the class's {@link SetUp} methods. A test, and its
 * {@code BeforeEach} and {@code AfterEach} methods, get it as a parameter: a {@link dev.ramet.sdk.Clone}, or the {@link
 * java.net.InetSocketAddress} of an image's only port. Classes that inherit the annotation share the snapshot.
 *
 * <p>In {@link #image}, {@link #compose} and {@link #inputs}, <code>${NAME}</code> stands for a system property.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@Inherited
@ExtendWith(CloneExtension.class)
@SuppressWarnings("exports") // Only JUnit reads what this is annotated with.
public @interface FreshClone {
    /** Any image that {@code ramet run} takes. */
    String image() default "";

    /** A Compose file, in place of an image and its settings. */
    String compose() default "";

    int[] ports() default {};

    /** Entries of the form {@code NAME=VALUE}. */
    String[] environment() default {};

    String[] command() default {};

    /** A shell command that succeeds once the workload is ready. */
    String healthCheck() default "";

    /** Such as {@code 1g}. */
    String memory() default "";

    /** Files or folders that the set-up reads. A change in them, or in the class of a set-up method, makes a new snapshot. */
    String[] inputs() default {};

    /** How many clones wait ahead of their tests. Give as many as run in parallel. */
    int ready() default 1;
}
