package dev.ramet.kubernetes.internal.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.RametException;
import dev.ramet.api.network.Egress;
import dev.ramet.api.snapshot.CloneSpec;
import dev.ramet.api.vm.Term;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.kubernetes.internal.directory.Holding;
import dev.ramet.support.StoredFormat;
import dev.ramet.support.service.FirstMade;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What goes from node to node ahead of an exported snapshot.
 *
 * @param version of the holding's lease, which the receiver may take over only while it is still that
 * @param snapshot the name to import it under
 * @param vm null if the snapshot itself is what moves
 * @param sandbox the stored form of its record, if the holding is a sandbox
 */
record Parcel(
        Holding holding,
        String version,
        String snapshot,
        @Nullable Machine vm,
        @Nullable String sandbox) {
    static final String PATH = "/cluster/parcels";

    private static final StoredFormat<Parcel> FORMAT = StoredFormat.first("parcel", Parcel.class);
    private static final int MAX_BYTES = 4 << 20;

    /** What a VM has that its snapshot does not keep. */
    record Machine(String name, Term term, Map<String, String> labels, Egress egress, int memoryMib, boolean isPaused) {
        static Machine of(Vm vm) {
            VmInfo info = vm.info();
            return new Machine(
                    info.name(),
                    vm.term(),
                    FirstMade.of(info).addedTo(info.labels()),
                    vm.spec().network().egress(),
                    info.memoryMib(),
                    info.status() == VmInfo.Status.PAUSED);
        }

        CloneSpec toCloneSpec() {
            return CloneSpec.of(1)
                    .withName(name)
                    .withTerm(term)
                    .withLabels(labels)
                    .withEgress(egress);
        }
    }

    int memoryMib() {
        return vm == null ? 0 : vm.memoryMib();
    }

    /** Its JSON, after a length of 32 bits. */
    byte[] toBytes() {
        byte[] json = FORMAT.toText(this).getBytes(UTF_8);
        return ByteBuffer.allocate(Integer.BYTES + json.length)
                .putInt(json.length)
                .put(json)
                .array();
    }

    static Parcel read(InputStream in) throws IOException {
        int length = new DataInputStream(in).readInt();
        if (length < 0 || length > MAX_BYTES) {
            throw RametException.invalid("a parcel's head has at most " + MAX_BYTES + " bytes");
        }
        return FORMAT.fromText(new String(in.readNBytes(length), UTF_8), "from another node");
    }
}
