/** The Java client, and its JUnit extension. Only the extension needs JUnit. */
module dev.ramet.sdk {
    requires static org.jspecify;
    requires static org.junit.jupiter.api;

    exports dev.ramet.sdk;
    exports dev.ramet.sdk.junit;

    opens dev.ramet.sdk.junit;
}
