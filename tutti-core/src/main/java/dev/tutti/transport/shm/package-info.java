/** Channels in memory that the ranks of one host share, whether they are processes or threads. */
@NullMarked
package dev.tutti.transport.shm;

import org.jspecify.annotations.NullMarked;
