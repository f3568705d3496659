/**
 * Channels over TCP. The thread that drives a group reads and writes the sockets itself, and one
 * background thread looks after those that nobody is driving.
 */
@NullMarked
package dev.tutti.transport.tcp;

import org.jspecify.annotations.NullMarked;
