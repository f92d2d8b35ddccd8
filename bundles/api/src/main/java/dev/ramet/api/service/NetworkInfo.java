package dev.ramet.api.service;

import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * A named network at one moment.
 *
 * @param members the names of its VMs, running or not
 */
public record NetworkInfo(
        String name,
        String subnet,
        String gateway,
        boolean internal,
        Instant created,
        Map<String, String> labels,
        List<String> members) {}
