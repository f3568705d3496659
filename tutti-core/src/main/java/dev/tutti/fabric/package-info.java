/** What a native communication library offers, as transports and transfers see it. */
@NullMarked
package dev.tutti.fabric;

import org.jspecify.annotations.NullMarked;
