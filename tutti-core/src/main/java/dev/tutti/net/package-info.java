/** Connections between processes that have proven to each other that they know a secret. */
@NullMarked
package dev.tutti.net;

import org.jspecify.annotations.NullMarked;
