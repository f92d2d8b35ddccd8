#pragma once

/* Mounts the kernel's file systems and loads the initramfs's modules. Any failure is fatal. */
void boot(void);
