/** What the benchmarks and the doctor share about GPUs. */
@NullMarked
package dev.tutti.cli.gpu;

import org.jspecify.annotations.NullMarked;
