/* Block devices that complete on the guest's own time: the images in mapped memory, and disks in its RAM. */
#include <errno.h>
#include <fcntl.h>
#include <linux/blkpg.h>
#include <linux/dm-ioctl.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <unistd.h>

#include "exact.h"

enum { SECTOR_BYTES = 512, PROBE_TRIES = 1000 };

bool disks_add_partition(struct reader *fields) {
    struct blkpg_partition partition = {.pno = read_u32(fields)};
    partition.start = read_u64(fields);
    partition.length = read_u64(fields);
    int memory;
    /* Its driver probes in the background. */
    for (int tries = 0; (memory = open("/dev/pmem0", O_RDONLY | O_CLOEXEC)) < 0 && tries < PROBE_TRIES; tries++)
        usleep(10000);
    struct blkpg_ioctl_arg request = {.op = BLKPG_ADD_PARTITION, .datalen = sizeof partition, .data = &partition};
    bool added = ioctl(memory, BLKPG, &request) == 0 || fail("find an image in the machine's memory");
    close_descriptor(&memory);
    return added;
}

struct request {
    struct dm_ioctl head;
    struct dm_target_spec target;
    char parameters[32];
};

static bool ask(int mapper, unsigned long command, struct request request) {
    return ioctl(mapper, (int)command, &request) == 0;
}

/* /dev/dm-N leads to /dev/ramN, or fails every request. The switch writes nothing out first, as a power cut would not.
 */
bool disks_set(struct reader *fields) {
    uint32_t number = read_u32(fields);
    bool works = read_u8(fields);
    char store[32], setting[64], reserve[24];
    snprintf(setting, sizeof setting, "/sys/fs/ext4/dm-%u/reserved_clusters", number);
    snprintf(reserve, sizeof reserve, "%lu", (unsigned long)read_u64(fields));
    /* The setting exists only while the disk is mounted. */
    write_file(setting, reserve);
    snprintf(store, sizeof store, "/dev/ram%u", number);
    int mapper = open("/dev/mapper/control", O_RDWR | O_CLOEXEC), ram = open(store, O_RDONLY | O_CLOEXEC);
    struct request plain = {.head = {.version = {DM_VERSION_MAJOR},
                                     .data_size = sizeof plain,
                                     .data_start = offsetof(struct request, target),
                                     .flags = DM_SKIP_LOCKFS_FLAG | DM_NOFLUSH_FLAG}};
    snprintf(plain.head.name, sizeof plain.head.name, "disk-%u", number);
    struct request table = plain;
    table.head.target_count = 1;
    table.target.length = lseek(ram, 0, SEEK_END) / SECTOR_BYTES;
    snprintf(table.target.target_type, sizeof table.target.target_type, works ? "linear" : "error");
    snprintf(table.parameters, sizeof table.parameters, "/dev/ram%u 0", number);
    /* They are made in the order of their numbers. */
    bool set = ((ask(mapper, DM_DEV_CREATE, plain) || errno == EBUSY) && ask(mapper, DM_TABLE_LOAD, table) &&
                ask(mapper, DM_DEV_SUSPEND, plain)) ||
               fail("connect disk %u", number);
    close_descriptor(&mapper);
    close_descriptor(&ram);
    return set;
}
