/** The entry point of {@code bin/tutti}. Each family of commands has a package below this one. */
@NullMarked
package dev.tutti.cli;

import org.jspecify.annotations.NullMarked;
