/** Wires the parts into jobs and groups, and puts the public interfaces on them. */
@NullMarked
package dev.tutti.runtime;

import org.jspecify.annotations.NullMarked;
