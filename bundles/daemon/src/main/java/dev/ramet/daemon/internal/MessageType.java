package dev.ramet.daemon.internal;

/** The messages between client and daemon, version 1; {@code native/client/client.h} is the other side. */
enum MessageType {
    START(1),
    INPUT(2),
    INPUT_END(3),
    SIGNAL(4),
    RESIZE(5),
    STDOUT(64),
    STDERR(65),
    NOTICE(66),
    MODE(67),
    INPUT_ACK(68),
    RESUME_WITH(69),
    STATUS(70),
    DONE(71),
    BEGUN(72);

    final int code;

    MessageType(int code) {
        this.code = code;
    }
}
