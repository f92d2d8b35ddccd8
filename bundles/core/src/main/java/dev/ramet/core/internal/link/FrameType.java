package dev.ramet.core.internal.link;

import java.util.List;
import java.util.Optional;

/** The frames of link version 1; {@code agent/protocol.h} is the guest's side. */
enum FrameType {
    HELLO(1),
    CONFIGURE(2),
    RESTORE(3),
    FREEZE(4),
    THAW(5),
    SIGNAL(6),
    SYNC(7),
    FREEZE_DISK(8),
    RENEW_KEYS(9),
    PREPARE(10),
    MOUNT_IMAGE(11),
    RENEW(12),
    READDRESS(13),
    MOUNT(14),
    LOAD_MODULE(15),
    OPEN(16),
    ATTACH(17),
    INPUT(18),
    INPUT_END(19),
    OUTPUT_ACK(20),
    RESIZE(21),
    CLOSE(22),
    SHARE_ATTACH(23),
    SHARE_ANSWER(24),
    SHARE_IN_ORDER(25),
    SHARE_HINT(26),
    SHARE_REPLAY(27),
    REPLACE_HOST_KEYS(32),
    BOOT_SYSTEM(33),
    SET_SYSCTLS(34),
    EXPOSE(35),
    PREPARE_CLONES(36),
    KEEP_CONNECTIONS(37),
    DESCRIBE_KEPT(38),
    CONTROL_KEPT(39),
    TRUST(40),
    FORGET(48),
    WELCOME(64),
    REPLY(65),
    STARTED(66),
    OUTPUT(67),
    INPUT_ACK(68),
    EXIT(69),
    SHARE_REQUEST(70);

    private static final List<FrameType> ALL = List.of(values());

    final int code;

    FrameType(int code) {
        this.code = code;
    }

    static Optional<FrameType> of(int code) {
        return ALL.stream().filter(type -> type.code == code).findFirst();
    }
}
