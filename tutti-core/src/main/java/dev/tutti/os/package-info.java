/** What Tutti asks of the operating system. Every restricted call is in this package. */
@NullMarked
package dev.tutti.os;

import org.jspecify.annotations.NullMarked;
