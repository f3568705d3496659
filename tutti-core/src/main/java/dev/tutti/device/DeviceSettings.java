package dev.tutti.device;

import dev.tutti.config.Variables;

/**
 * What decides how a group runs calls on device memory.
 *
 * @param reproducible whether float sums must be made in Tutti's own order
 */
public record DeviceSettings(Variables variables, boolean reproducible) {}
