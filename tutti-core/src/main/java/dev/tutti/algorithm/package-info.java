/** The algorithms, one to a file. In their comments p is the number of ranks. */
@NullMarked
package dev.tutti.algorithm;

import org.jspecify.annotations.NullMarked;
