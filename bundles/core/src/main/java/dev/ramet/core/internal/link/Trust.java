package dev.ramet.core.internal.link;

import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.support.Digests;
import dev.ramet.support.PublicRoots;
import dev.ramet.support.Struct;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a container is to trust besides what its image does.
 *
 * @param certificates in PEM
 * @param workload whose variables say where the image or the user keeps certificates
 */
public record Trust(List<String> certificates, ProcessSpec workload) {
    /** As {@code agent/trust.c} reads them. */
    public Struct fields() {
        return new Struct()
                .u64(mark())
                .text(String.join("", certificates))
                .text(PublicRoots.pem())
                .then(sources());
    }

    /** The agent keeps it, and so can tell in a clone whether its files must be made again. */
    long mark() {
        MessageDigest digest = Digests.sha256();
        digest.update(new Struct().texts(certificates).then(sources()).toBuffer());
        return ByteBuffer.wrap(digest.digest()).getLong();
    }

    private Struct sources() {
        TrustVariables variables = new TrustVariables(workload);
        return new Struct()
                .texts(variables.namedFiles().stream()
                        .flatMap(path -> Stream.of(TrustVariables.extended(path), path))
                        .toList())
                .text(variables.namedStore())
                .text(variables.get("JAVA_HOME"))
                .text(variables.get("PATH"));
    }
}
