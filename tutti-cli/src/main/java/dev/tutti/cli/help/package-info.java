/** What every command has. */
@NullMarked
package dev.tutti.cli.help;

import org.jspecify.annotations.NullMarked;
