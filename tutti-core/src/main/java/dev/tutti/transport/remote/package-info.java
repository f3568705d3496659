/**
 * Channels to ranks on other hosts. Each peer has a TCP connection, which carries the control
 * frames, and the channels' frames too unless a fabric does. The thread that drives a group reads
 * and writes the sockets itself, and one background thread looks after those that nobody is
 * driving.
 */
@NullMarked
package dev.tutti.transport.remote;

import org.jspecify.annotations.NullMarked;
