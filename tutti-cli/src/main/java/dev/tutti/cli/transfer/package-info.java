/** {@code tutti bench transfer}: nixlbench's options and table, for one-sided transfers. */
@NullMarked
package dev.tutti.cli.transfer;

import org.jspecify.annotations.NullMarked;
