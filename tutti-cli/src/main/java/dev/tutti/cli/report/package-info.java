/** Benchmark results as data, the files that hold them, and {@code tutti report}'s page. */
@NullMarked
package dev.tutti.cli.report;

import org.jspecify.annotations.NullMarked;
