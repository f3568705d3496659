/** UCX's protocol layer, UCP, bound through FFM. */
@NullMarked
package dev.tutti.ucx;

import org.jspecify.annotations.NullMarked;
