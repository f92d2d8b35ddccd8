/* Runs a VM under KVM whose one processor adds two numbers, and prints the sum that it sends to a port. */
#include <err.h>
#include <fcntl.h>
#include <linux/kvm.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

enum { PAGE = 4096, LAST_PAGE = 0xFFFFF000, RESET_OFFSET = 0xFF0 };

static int checked(int result, const char *what) {
    if (result < 0) err(1, "%s", what);
    return result;
}

int main(void) {
    /* mov al, 40; add al, 2; out 0x10, al */
    static const unsigned char code[] = {0xB0, 40, 0x04, 2, 0xE6, 0x10};
    static _Alignas(PAGE) unsigned char memory[PAGE];
    memcpy(memory + RESET_OFFSET, code, sizeof code);
    int kvm = checked(open("/dev/kvm", O_RDWR), "open /dev/kvm");
    int vm = checked(ioctl(kvm, KVM_CREATE_VM, 0), "make a VM");
    struct kvm_userspace_memory_region region = {
        .guest_phys_addr = LAST_PAGE, .memory_size = PAGE, .userspace_addr = (unsigned long)memory};
    checked(ioctl(vm, KVM_SET_USER_MEMORY_REGION, &region), "give it memory");
    int processor = checked(ioctl(vm, KVM_CREATE_VCPU, 0), "make a processor");
    struct kvm_run *state =
        mmap(NULL, ioctl(kvm, KVM_GET_VCPU_MMAP_SIZE, 0), PROT_READ | PROT_WRITE, MAP_SHARED, processor, 0);
    checked(ioctl(processor, KVM_RUN, 0), "run it");
    if (state->exit_reason != KVM_EXIT_IO) errx(1, "it stopped for the reason %u", state->exit_reason);
    printf("%d\n", ((unsigned char *)state)[state->io.data_offset]);
}
