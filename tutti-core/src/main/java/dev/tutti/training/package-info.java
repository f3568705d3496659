/** Data-parallel training for any framework. Start at {@link dev.tutti.training.DataParallel}. */
@NullMarked
package dev.tutti.training;

import org.jspecify.annotations.NullMarked;
