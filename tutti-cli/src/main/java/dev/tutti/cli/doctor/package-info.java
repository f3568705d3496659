/** {@code tutti doctor}: what a job would find here, and what would hold it back. */
@NullMarked
package dev.tutti.cli.doctor;

import org.jspecify.annotations.NullMarked;
