/** Reading settings. */
@NullMarked
package dev.tutti.config;

import org.jspecify.annotations.NullMarked;
