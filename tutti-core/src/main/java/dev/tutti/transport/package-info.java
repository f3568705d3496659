/** What the engine needs of anything that moves bytes between ranks. */
@NullMarked
package dev.tutti.transport;

import org.jspecify.annotations.NullMarked;
