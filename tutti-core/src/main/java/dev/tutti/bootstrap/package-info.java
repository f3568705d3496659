/** How the ranks of a job learn their settings, and find and recognise each other. */
@NullMarked
package dev.tutti.bootstrap;

import org.jspecify.annotations.NullMarked;
