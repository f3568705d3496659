package dev.tutti.device;

import dev.tutti.config.Variables;

/**
 * What decides how a group runs calls on device memory.
 *
 * @param reproducible whether float sums must be made in Tutti's own order
 * @param launchOrder the one that this rank's groups share
 */
public record DeviceSettings(Variables variables, boolean reproducible, LaunchOrder launchOrder) {}
