/* The container's SSH host keys and restore hooks, which every clone must see to. */
#pragma once

#include "wire.h"

/* Before a snapshot, so that a clone need not look. */
void heirlooms_find(void);

/* This guest has become a clone. */
void heirlooms_inherit(void);

/* Some of `enum heirloom`. */
unsigned heirlooms(void);

/* Thaws the workload once they are in place. */
bool heirlooms_replace_keys(struct reader *payload);
