package dev.tutti;

/**
 * What the cost model predicts for one algorithm.
 *
 * @param algorithm the name to use in an override
 * @param nanos the predicted time of one call
 */
public record Estimate(String algorithm, double nanos) {}
