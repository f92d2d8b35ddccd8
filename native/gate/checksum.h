#pragma once

#include <arpa/inet.h>
#include <stddef.h>

/* Adds bytes to the sum from which the checksums of IP and TCP are made. Only the last part may have an odd length. */
static inline uint32_t checksum_add(uint32_t sum, const void *bytes, size_t length) {
    for (size_t at = 0; at < length; at++) sum += ((const unsigned char *)bytes)[at] << (at % 2 ? 0 : 8);
    return sum;
}

/* In the network's byte order. The sum is that of what the checksum covers beside these bytes. */
static inline uint16_t checksum(const void *bytes, size_t length, uint32_t sum) {
    for (sum = checksum_add(sum, bytes, length); sum >> 16;) sum = (sum & 0xffff) + (sum >> 16);
    return htons(~sum);
}
