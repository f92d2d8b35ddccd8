package dev.ramet.core.internal.link;

import dev.ramet.api.vm.Attachment;
import dev.ramet.api.volume.ShareLink;
import java.nio.ByteBuffer;

/** The frames of one share. They have no window and no offsets: the agent repeats each request until it is answered. */
final class ShareChannel implements ShareLink {
    private final Agent agent;
    private final int number;

    ShareChannel(Agent agent, int number) {
        this.agent = agent;
        this.number = number;
    }

    @Override
    public void listen(Listener listener) {
        agent.link().listen(number, listener);
    }

    @Override
    public void send(Message kind, byte[] bytes) {
        FrameType type = switch (kind) {
            case ATTACH -> FrameType.SHARE_ATTACH;
            case ANSWER -> FrameType.SHARE_ANSWER;
            case IN_ORDER -> FrameType.SHARE_IN_ORDER;
            case HINT -> FrameType.SHARE_HINT;
            case REPLAY -> FrameType.SHARE_REPLAY;
        };
        agent.link().send(new Frame(type, number, ByteBuffer.wrap(bytes)));
    }

    @Override
    public Attachment accept(int port) {
        return agent.accept(port);
    }
}
