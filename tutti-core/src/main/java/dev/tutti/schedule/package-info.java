/** Schedules: what one rank does in a collective, as data. No buffers, clocks or transports. */
@NullMarked
package dev.tutti.schedule;

import org.jspecify.annotations.NullMarked;
