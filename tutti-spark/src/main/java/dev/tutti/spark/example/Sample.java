package dev.tutti.spark.example;

import java.io.Serializable;

/** One row of training data: its class, from 0, and the features that are not zero. */
@SuppressWarnings("ArrayRecordComponent") // Samples are never compared, and lists would box.
record Sample(int label, int[] indices, double[] values) implements Serializable {}
