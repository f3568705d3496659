/**
 * {@code tutti bench}, which follows nccl-tests. A {@code Sweep} makes a {@code Trial} for each
 * size, has the {@code Timer} measure it and the {@code Checker} check it, and hands the {@code
 * Row} to each {@code Report}.
 */
@NullMarked
package dev.tutti.cli.bench;

import org.jspecify.annotations.NullMarked;
