/**
 * The arithmetic of reductions, on native memory, in vector and scalar forms that agree bit for
 * bit. Every NaN that a kernel makes is the canonical one, so ranks agree however their code is
 * compiled.
 */
@NullMarked
package dev.tutti.kernel;

import org.jspecify.annotations.NullMarked;
