package dev.ramet.core.internal.egress;

import dev.ramet.api.network.Subnet;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;

/**
 * What a guest's DNS query asks. Nothing else of the query is kept, so nothing else of it can leave the host.
 *
 * @param name in lower case, with no dot at its end; a byte that no host name has stands as {@code ?}
 * @param head the query's header and question, for the answer
 */
public record Question(String name, int type, ByteBuffer head) {
    static final int A = 1;
    static final int AAAA = 28;
    static final int SERVER_FAILURE = 2;
    public static final int NO_SUCH_NAME = 3;

    /** With these, an answer fits the 512 bytes that every resolver takes. */
    static final int MAX_ANSWERS = 8;

    private static final int HEADER_BYTES = 12;
    private static final int MAX_LABEL_BYTES = 63;
    private static final int MAX_NAME_BYTES = 253;
    private static final int SECONDS_TO_LIVE = 10;

    /** Empty if it is malformed. */
    public static Optional<Question> read(ByteBuffer query) {
        ByteBuffer in = query.slice();
        StringBuilder name = new StringBuilder();
        try {
            in.position(HEADER_BYTES);
            for (int length = in.get(); length != 0; length = in.get()) {
                name.append(name.isEmpty() ? "" : ".");
                if (length < 0 || length > MAX_LABEL_BYTES || name.length() + length > MAX_NAME_BYTES) {
                    return Optional.empty();
                }
                for (int index = 0; index < length; index++) {
                    char letter = (char) in.get();
                    boolean plain =
                            letter < 128 && (Character.isLetterOrDigit(letter) || letter == '-' || letter == '_');
                    name.append(plain ? Character.toLowerCase(letter) : '?');
                }
            }
            int type = in.getInt() >>> Short.SIZE;
            return Optional.of(new Question(name.toString(), type, in.flip()));
        } catch (BufferUnderflowException | IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    boolean isHostName() {
        return !name.isEmpty() && !name.contains("?");
    }

    /** Of the addresses, those that it asks for. */
    public List<Subnet> wanted(List<Subnet> addresses) {
        return addresses.stream()
                .filter(address -> type == (address.hasIpv6() ? AAAA : A))
                .limit(MAX_ANSWERS)
                .toList();
    }

    public ByteBuffer answer(int code, List<Subnet> addresses) {
        ByteBuffer out = ByteBuffer.allocate(512).put(head.duplicate());
        int recursionDesired = head.getShort(2) & 0x100;
        out.putShort(2, (short) (0x8080 | recursionDesired | code))
                .putShort(4, (short) 1)
                .putShort(6, (short) addresses.size())
                .putInt(8, 0);
        for (Subnet address : addresses) {
            byte[] bytes = address.bytes();
            // The name is a pointer to the question's, and the class is IN.
            out.putShort((short) (0xc000 | HEADER_BYTES))
                    .putShort((short) type)
                    .putShort((short) 1)
                    .putInt(SECONDS_TO_LIVE)
                    .putShort((short) bytes.length)
                    .put(bytes);
        }
        return out.flip();
    }
}
