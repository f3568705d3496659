/** Collective communication among the ranks of a job. Start at {@link dev.tutti.Tutti}. */
@NullMarked
package dev.tutti;

import org.jspecify.annotations.NullMarked;
