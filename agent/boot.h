#pragma once

#include "wire.h"

/* Mounts the kernel's file systems and loads the initramfs's modules. Any failure is fatal. */
void boot(void);

/* One that the host sends, since few guests need it. */
bool boot_load_module(struct reader *payload);
