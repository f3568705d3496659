/** The kinds of {@link dev.tutti.Store}. All of them answer requests from one kind of table. */
@NullMarked
package dev.tutti.store;

import org.jspecify.annotations.NullMarked;
