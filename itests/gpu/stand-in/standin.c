/* A driver for QEMU's ivshmem, which stands in for a GPU: /dev/standinN is the device's own memory. */
#include <linux/firmware.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/pci.h>

enum { MEMORY_BAR = 2 };

struct standin {
    struct miscdevice node;
    void *memory;
    size_t bytes;
    int number;
};

static DEFINE_IDA(numbers);
static char *firmware = "unset";
module_param(firmware, charp, 0444);

static ssize_t read_memory(struct file *file, char __user *to, size_t count, loff_t *position) {
    struct standin *device = file->private_data;
    return simple_read_from_buffer(to, count, position, device->memory, device->bytes);
}

static ssize_t write_memory(struct file *file, const char __user *from, size_t count, loff_t *position) {
    struct standin *device = file->private_data;
    return simple_write_to_buffer(device->memory, device->bytes, position, from, count) ?: -ENOSPC;
}

static const struct file_operations operations = {.owner = THIS_MODULE, .read = read_memory, .write = write_memory};

/* Like a GPU's driver, it takes no device without its firmware. */
static int probe(struct pci_dev *pci, const struct pci_device_id *id) {
    const struct firmware *loaded;
    struct standin *device = devm_kzalloc(&pci->dev, sizeof *device, GFP_KERNEL);
    int error = !device ? -ENOMEM : request_firmware(&loaded, firmware, &pci->dev);
    if (error) return error;
    release_firmware(loaded);
    if (pcim_enable_device(pci)) return -EIO;
    device->bytes = pci_resource_len(pci, MEMORY_BAR);
    device->memory = (void __force *)pcim_iomap(pci, MEMORY_BAR, 0);
    if (!device->memory) return -ENOMEM;
    device->number = ida_alloc(&numbers, GFP_KERNEL);
    device->node.name = devm_kasprintf(&pci->dev, GFP_KERNEL, "standin%d", device->number);
    device->node.minor = MISC_DYNAMIC_MINOR;
    device->node.fops = &operations;
    pci_set_drvdata(pci, device);
    return misc_register(&device->node);
}

static void unplug(struct pci_dev *pci) {
    struct standin *device = pci_get_drvdata(pci);
    misc_deregister(&device->node);
    ida_free(&numbers, device->number);
}

static const struct pci_device_id models[] = {{PCI_DEVICE(0x1af4, 0x1110)}, {0}};
static struct pci_driver standin_driver = {.name = "standin", .id_table = models, .probe = probe, .remove = unplug};
module_pci_driver(standin_driver);
MODULE_DESCRIPTION("Stands in for a GPU's driver");
MODULE_LICENSE("Dual MIT/GPL");
