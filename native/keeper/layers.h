/* A disk that is a raw file under qcow2 layers, of which the top one is written. Qcow2.java makes the layers. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct layers;

/* Takes descriptors, bottom first. Returns null, with errno set, unless the layers are plain ones of that size. */
struct layers *layers_open(const int *files, int count);
uint64_t layers_bytes(const struct layers *disk);

/* These take a range within the disk, and set errno when they fail. */
bool layers_read(struct layers *disk, void *bytes, size_t count, uint64_t offset);
bool layers_write(struct layers *disk, const void *bytes, size_t count, uint64_t offset);
bool layers_zero(struct layers *disk, uint64_t count, uint64_t offset);

/* Until then the top layer's file does not list the clusters that were added to it. */
bool layers_flush(struct layers *disk);
bool layers_are_dirty(const struct layers *disk);
