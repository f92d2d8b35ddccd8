package dev.ramet.itests.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.PrintWriter;
import java.util.stream.Stream;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.junit.platform.launcher.listeners.TestExecutionSummary;

/** Runs test classes without Maven, named as below {@code dev.ramet.itests}. Fails unless some ran and none failed. */
public final class SuiteRunner implements TestExecutionListener {
    private SuiteRunner() {}

    public static void main(String[] names) {
        SummaryGeneratingListener counter = new SummaryGeneratingListener();
        LauncherFactory.create()
                .execute(
                        LauncherDiscoveryRequestBuilder.request()
                                .selectors(Stream.of(names)
                                        .map(name -> "dev.ramet.itests." + name)
                                        .map(name -> name.contains("#")
                                                ? DiscoverySelectors.selectMethod(name)
                                                : DiscoverySelectors.selectClass(name))
                                        .toList())
                                .build(),
                        counter,
                        new SuiteRunner());
        TestExecutionSummary summary = counter.getSummary();
        summary.printFailuresTo(new PrintWriter(System.out, true, UTF_8), 12);
        System.out.printf(
                "%d passed, %d failed, %d skipped%n",
                summary.getTestsSucceededCount(), summary.getTotalFailureCount(), summary.getTestsAbortedCount());
        System.exit(summary.getTotalFailureCount() == 0 && summary.getTestsSucceededCount() > 0 ? 0 : 1);
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        if (test.isTest() || result.getThrowable().isPresent()) {
            System.out.println(result.getStatus() + " " + test.getLegacyReportingName()
                    + result.getThrowable()
                            .map(cause -> ": " + cause.getMessage())
                            .orElse(""));
        }
    }
}
