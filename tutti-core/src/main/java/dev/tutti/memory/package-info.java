/** Users' memory that the ranks of a host reach with no copy in between. */
@NullMarked
package dev.tutti.memory;

import org.jspecify.annotations.NullMarked;
