/** What the bindings to C libraries share. It assumes 64-bit Linux. */
@NullMarked
package dev.tutti.ffi;

import org.jspecify.annotations.NullMarked;
