/** Data-parallel training with the Deep Java Library. */
@NullMarked
package dev.tutti.djl;

import org.jspecify.annotations.NullMarked;
