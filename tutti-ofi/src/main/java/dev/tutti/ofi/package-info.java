/** libfabric, bound through FFM. */
@NullMarked
package dev.tutti.ofi;

import org.jspecify.annotations.NullMarked;
