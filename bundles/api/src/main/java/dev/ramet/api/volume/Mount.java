package dev.ramet.api.volume;

/**
 * A folder or file of the host that a {@link VolumeDriver} shares with a container.
 *
 * @param source an absolute path on the host
 * @param target an absolute path in the container
 * @param setuid whether setuid programs and file capabilities may be made there
 * @param devices the same for device nodes
 */
public record Mount(String source, String target, boolean readOnly, boolean setuid, boolean devices) {}
