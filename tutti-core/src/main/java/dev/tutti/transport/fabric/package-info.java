/** Frames over the endpoints of any fabric library. */
@NullMarked
package dev.tutti.transport.fabric;

import org.jspecify.annotations.NullMarked;
