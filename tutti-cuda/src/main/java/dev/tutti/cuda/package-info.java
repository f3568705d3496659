/** Spans in the memory of NVIDIA's GPUs, which every communicator takes. */
@NullMarked
package dev.tutti.cuda;

import org.jspecify.annotations.NullMarked;
