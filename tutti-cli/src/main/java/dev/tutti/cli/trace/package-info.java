/** {@code tutti trace}: reading a job's trace files. */
@NullMarked
package dev.tutti.cli.trace;

import org.jspecify.annotations.NullMarked;
