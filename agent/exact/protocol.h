/*
 * What the host and an exact machine say to each other. They take turns, and the guest's clock stands still during the
 * host's. A turn is a list of records: a kind in one byte, a length in four, and fields as agent/wire.h reads them. The
 * guest's begins with its monotonic time, in nanoseconds.
 */
#pragma once

/* Memory that both can reach: a page for each bell, then a length in four bytes, and a turn. */
enum { SEND_BELL = 0, RECEIVE_BELL = 4096, TURN_AT = 8192, MAILBOX_BYTES = 4 << 20 };
enum { MAX_TURN_BYTES = MAILBOX_BYTES - TURN_AT - 4 };

enum { MAX_SERVICES = 32 };

/* Where libvoidstar.so finds the machine's first process. */
#define SDK_SOCKET "/dev/ramet-sdk"

/* A channel is a process, which the host numbers, or a connection to the fake world. */
enum order {
    ORDER_WAKE,          /* u64 time: the latest for the guest's next turn */
    ORDER_PUT,           /* path, u32 mode, u32 uid, u32 gid, u64 offset, bytes */
    ORDER_LOAD_MODULE,   /* path, parameters */
    ORDER_ADD_PARTITION, /* u32 number, u64 start, u64 length: of the memory that holds the images */
    ORDER_SET_DISK,      /* u32 number, u8 whether it works, u64 blocks that its file system keeps back */
    ORDER_OPEN_WORLD,    /* interfaces, u32 count, u32 port... */
    ORDER_START,         /* u32 channel, u8 service, and what services.c reads */
    ORDER_EXEC,          /* u32 channel, u8 service, u64 added capabilities, a command as in OPEN */
    ORDER_INPUT,         /* u32 channel, bytes */
    ORDER_CLOSE_INPUT,   /* u32 channel */
    ORDER_RESIZE,        /* u32 channel, u32 rows, u32 columns */
    ORDER_DROP,          /* u32 channel: ends it, and nothing more is said of it */
    ORDER_DNS_ANSWER,    /* address, u32 port, bytes */
    ORDER_CONDITION,     /* as native/gate/conditions.c reads it */
    ORDER_UNPLUG,        /* u8 service */
    ORDER_KILL,          /* u8 service */
    ORDER_RESEED,        /* 64 bytes for the kernel's generator */
    ORDER_PERTURB,       /* u64 seed, u64 longest stall or zero for none, u32 spared services */
    ORDER_HOLD_THREAD,   /* u8 service, u64 processor time until one is caught; zero lets it go */
    ORDER_OFFSET_CLOCK,  /* u8 service, u64 signed nanoseconds */
};

enum event {
    EVENT_FAILED,    /* a message about an order */
    EVENT_OUTPUT,    /* u32 channel, u8 stream, bytes */
    EVENT_STARTED,   /* u32 channel: a service's container is made, and takes commands */
    EVENT_ENDED,     /* u32 channel, u32 status */
    EVENT_CONNECTED, /* u32 channel, address, u32 port */
    EVENT_DNS_QUERY, /* address, u32 port, bytes */
    EVENT_REFUSED,   /* sender's address, address, u8 protocol, u32 port */
    EVENT_SDK,       /* u8 service, then 'j' and JSON, or 'c' and a u64 edge */
};
