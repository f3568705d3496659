/** The cost model, and the user's overrides of it. */
@NullMarked
package dev.tutti.tuning;

import org.jspecify.annotations.NullMarked;
