package dev.ramet.volume.fuse.internal;

import dev.ramet.support.Struct;
import java.util.LinkedHashMap;
import java.util.Optional;
import java.util.SequencedMap;

/** The latest replies to requests that must not be carried out twice, since the agent repeats those it has no answer to. */
final class Replies {
    /** Twice what the agent keeps in flight. */
    private static final int SLOTS = 32;

    private final Journal journal;
    /** Oldest first. A reply is empty while its request is under way. */
    private final SequencedMap<Long, byte[]> latest = new LinkedHashMap<>();

    Replies(Journal journal) {
        this.journal = journal;
        journal.take(Journal.REPLIES).forEach((unique, value) -> {
            byte[] reply = new byte[value.limit() - 1];
            value.get(1, reply);
            latest.put(unique, reply);
        });
    }

    /** Returns the reply if there is one. Otherwise the request is noted, and marked if it was begun before. */
    Optional<byte[]> begin(Request request) {
        byte[] known = latest.get(request.unique);
        if (known != null && known.length > 0) {
            return Optional.of(known);
        }
        request.repeated = known != null;
        note(request, new byte[0]);
        if (latest.size() > SLOTS) {
            journal.remove(Journal.REPLIES, latest.pollFirstEntry().getKey());
        }
        return Optional.empty();
    }

    void note(Request request, byte[] reply) {
        latest.put(request.unique, reply);
        journal.put(Journal.REPLIES, request.unique, new Struct().u8(0).bytes(reply));
    }
}
