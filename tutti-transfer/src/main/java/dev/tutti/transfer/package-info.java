/** One-sided transfers of lists of blocks. Start at {@link dev.tutti.transfer.Agent}. */
@NullMarked
package dev.tutti.transfer;

import org.jspecify.annotations.NullMarked;
