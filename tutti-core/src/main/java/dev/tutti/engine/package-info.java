/** Runs one rank's calls: checks them, binds schedules to channels, moves the data, and waits. */
@NullMarked
package dev.tutti.engine;

import org.jspecify.annotations.NullMarked;
