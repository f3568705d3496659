/** Calls that are made of several public collectives. */
@NullMarked
package dev.tutti.composite;

import org.jspecify.annotations.NullMarked;
