/** Starts JVMs that use Tutti: the {@code run}, {@code java} and {@code classpath} commands. */
@NullMarked
package dev.tutti.cli.run;

import org.jspecify.annotations.NullMarked;
