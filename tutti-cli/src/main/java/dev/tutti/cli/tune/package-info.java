/** {@code tutti tune}: measures a cluster for the cost model. */
@NullMarked
package dev.tutti.cli.tune;

import org.jspecify.annotations.NullMarked;
