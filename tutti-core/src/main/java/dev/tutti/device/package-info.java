/** What the engine needs of an accelerator and of its maker's collectives. */
@NullMarked
package dev.tutti.device;

import org.jspecify.annotations.NullMarked;
